"""Invented referrals and tiny models."""

import random
import re
from dataclasses import replace

from hypothesis import strategies as st

from flair_clinical import Document, Entity, Relation

TYPES = ["Abbreviation", "Body_Part", "Disease", "Family_Member"]
_DISEASES = [
    "[Disease cáncer de [Body_Part colon]]",
    "[Disease fractura de [Body_Part rodilla izquierda]]",
    "[Disease [Abbreviation HTA]]",
    "[Disease [Abbreviation EPOC] severa]",
    "[Disease asma]",
    "[Disease úlcera de [Body_Part pie]]",
]
_FRAMES = [
    "Paciente con {} y {}.",
    "[Family_Member Madre] con {}, sin {}.",
    "Se deriva por {}; antecedente de {}",
    "Control de {} desde marzo. [Family_Member Hermano] con {}.",
]


def marked(markup, document_id=None):
    """Build a document from text such as `[Disease cáncer de [Body_Part colon]]`."""
    text, opened, found = "", [], []
    for piece in re.split(r"(\[\w+ |\])", markup):
        if piece.startswith("["):
            opened.append((len(text), piece[1:-1]))
        elif piece == "]":
            start, name = opened.pop()
            found.append(Entity(start, len(text), text[start:], name))
        else:
            text += piece
    return Document(text, sorted(found, key=lambda entity: (entity.start, -entity.end, entity.type)), id=document_id)


def referrals(count, split):
    draw = random.Random(split)
    return [marked(draw.choice(_FRAMES).format(*draw.sample(_DISEASES, 2)), f"{split}/{n:03}") for n in range(count)]


def detailed_referrals(count, split):
    """With subtypes, a plain and a valued attribute, and relations, one of them between nested entities."""
    draw, documents = random.Random(split), []
    for number in range(count):
        first, second, third = draw.sample(["asma", "HTA", "gota", "cáncer", "EPOC", "anemia"], 3)
        statements = [
            f"[Family_Member {draw.choice(['madre', 'padre'])}] con [Disease {first}]",
            f"sin [Disease {second}]",
            f"presenta [Disease {third}]",
            f"[Disease fractura de [Body_Part pie {draw.choice(['derecho', 'izquierdo'])}]]",
            draw.choice(["tiene [Symptom tos]", "tiene [Result hemograma bajo]"]),
        ]
        document = marked(". ".join(draw.sample(statements, 3)), f"{split}/{number:03}")
        for index, entity in enumerate(document.entities):
            if document.text[: entity.start].endswith("sin "):
                document.entities[index] = replace(entity, attributes=("Negated",))
            elif entity.type == "Body_Part":
                document.entities[index] = replace(entity, attributes=(f"Side={entity.text.split()[1]}",))
                document.relations.append(Relation("Site", index - 1, index))
            elif entity.type == "Family_Member":
                document.relations.append(Relation("Has", index, index + 1))
        documents.append(document)
    return documents


def found(document):
    return [(entity.text, entity.type) for entity in document.entities]


def places(document):
    return sorted((entity.start, entity.end, entity.type) for entity in document.entities)


def small_tagger(*more_embeddings, types=TYPES, tokenizer=None, **config):
    import flair

    import flair_clinical as fc

    flair.set_seed(1)
    embeddings = [fc.HashedSubwordEmbeddings(16, 2000), fc.CharacterBiLSTMEmbeddings(8, 8), fc.WordShapeEmbeddings(4)]
    config = fc.TaggerConfig(**{"hidden_size": 24, "layers": 1, "dropout": 0.1, **config})
    return fc.MultiSingleEntityTagger([*embeddings, *more_embeddings], types, config, tokenizer)


def tiny_language_model(recurrent_type="LSTM", **options):
    from flair.data import Dictionary
    from flair.embeddings import FlairEmbeddings
    from flair.models import LanguageModel

    characters = Dictionary()
    for character in "abcdefghijklmnopqrstuvwxyzáú \n":
        characters.add_item(character)
    return FlairEmbeddings(LanguageModel(characters, True, 8, 1, 4, recurrent_type=recurrent_type), **options)


def tiny_transformer(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    letters = list("abcdefghijklmnopqrstuvwxyz.,;")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    BertTokenizerFast(str(folder / "vocab.txt"), model_max_length=128).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(1)
        BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, **sizes)).save_pretrained(folder)
    return str(folder)


_AWKWARD = ["HTA", "cáncer", "ca\u0301ncer", "DM2", "CRÓNICAamigdalitis", " ", "  ", "\n", "\r\n", "\t", ".", ","]
awkward_texts = st.lists(
    st.sampled_from([*_AWKWARD, "\u200b", "\ufeff", "\u2028", "\xa0", "😷", "❤\ufe0f"])
    | st.characters(exclude_categories=["Cs"], exclude_characters="\0"),
    max_size=14,
).map("".join)


@st.composite
def annotated_documents(draw):
    """Nested, crossing and discontinuous entities, with attributes, notes and relations."""
    text = draw(awkward_texts) + "fin"
    entities = []
    for _ in range(draw(st.integers(0, 5))):
        size = draw(st.sampled_from([2, 2, 4]))
        edges = sorted(draw(st.sets(st.integers(0, len(text)), min_size=size, max_size=size)))
        entities.append(
            Entity(
                edges[0],
                edges[-1],
                text[edges[0] : edges[-1]],
                draw(st.sampled_from(TYPES)),
                attributes=draw(st.sampled_from([(), ("Negated",), ("Pending", "Side=Left")])),
                fragments=tuple(zip(edges[::2], edges[1::2], strict=True)) if size > 2 else (),
                notes=draw(st.sampled_from([(), ("¿dudoso?",)])),
            )
        )
    ends = st.integers(0, max(len(entities) - 1, 0))
    relations = draw(st.lists(st.builds(Relation, st.just("Has"), ends, ends), max_size=2)) if entities else []
    return Document(text, entities, relations, id="1")
