"""Invented Spanish dialogs, in which a question's state is settled by the answer, and tiny models."""

import random
from dataclasses import replace

from flair_clinical import Conversation, Turn
from tests.samples import marked

WORDS = {"fiebre": "Fiebre", "calentura": "Fiebre", "tos": "Tos", "dolor de cabeza": "Cefalea", "vómitos": "Vómitos"}
ITEMS = sorted(set(WORDS.values()))
_ANSWERS = {"positive": "Sí, bastante", "negative": "No, nada", "unknown": "Quién sabe"}


def turn(speaker, markup):
    """Build a turn from text such as `¿Tiene [Fiebre_negative fiebre]?`."""
    document = marked(markup)
    pairs = [(entity, *entity.type.split("_")) for entity in document.entities]
    return Turn(speaker, document.text, [replace(entity, type=item, state=state) for entity, item, state in pairs])


def dialogs(count, split):
    draw, conversations = random.Random(split), []
    for number in range(count):
        first, *asked = draw.sample(_one_word_each(draw), 3)
        turns = [turn("Paciente", f"Buenas, tengo [{WORDS[first]}_positive {first}] hace {split} {number} días")]
        for word in asked:
            state = draw.choice(list(_ANSWERS))
            turns += [turn("Doctor", f"¿Tiene [{WORDS[word]}_{state} {word}]?"), turn("Paciente", _ANSWERS[state])]
        conversations.append(Conversation(turns, f"{split}/{number}"))
    return conversations


def _one_word_each(draw):
    return [draw.choice(["fiebre", "calentura"]), *list(WORDS)[2:]]


def mentions(conversation):
    turns = enumerate(conversation.turns)
    return [(index, entity.text, entity.type, entity.state) for index, item in turns for entity in item.entities]


def record(conversation):
    return {entry.type: entry.state for entry in conversation.record}


def small_dialog_tagger(**config):
    import flair

    import flair_clinical as fc

    flair.set_seed(1)
    preset = fc.DialogConfig if config.get("head", "mentions") == "mentions" else fc.DialogConfig.paper
    config = preset(**{"hidden_size": 48, "dropout": 0.0, "word_dropout": 0.0, **config})
    return fc.ClinerDialogTagger(fc.HashedSubwordEmbeddings(24, 1000), ITEMS, config)
