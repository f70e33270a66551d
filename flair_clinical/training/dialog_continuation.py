"""Go on training a finished dialog tagger on a corpus that may have other items than it has."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import flair

from ..datasets import DialogCorpus
from ..models import ClinerDialogTagger
from ..records.conversation import Conversation, Turn, WindowLabels
from ..runtime.errors import InputError, log
from .run import train
from .settings import TrainingSettings


def continue_dialog_training(
    tagger: ClinerDialogTagger, corpus: DialogCorpus, folder: str | Path, settings: TrainingSettings
) -> ClinerDialogTagger:
    if not corpus.items:
        raise InputError(f"{corpus.name}: there is no entity to learn in a train split")
    if tagger.config.head == "mentions" and not corpus.has_spans:
        raise InputError(f"{corpus.name}: has window labels and no spans, which this model needs; train a new one")
    new_items = [item for item in corpus.items if item not in tagger.items]
    log.info("New items: %d.", len(new_items))
    # Any corpus lacks some of many items by chance, and to label those would bring back the mistakes that a person
    # deleted. So the tagger labels only a corpus that has none of its items.
    if new_items == corpus.items:
        log.info("The corpus has none of the model's items, so the model labels these itself.")
        splits = {name: list(_completed(corpus.conversations.get(name, []), tagger)) for name in ("train", "dev")}
        corpus = DialogCorpus(splits, corpus.name)
    flair.set_seed(settings.seed)
    grown = _with_items(tagger, new_items)
    train(grown, corpus, folder, settings)
    return grown


def _with_items(tagger: ClinerDialogTagger, new_items: list[str]) -> ClinerDialogTagger:
    """A copy with untrained rows for the new items, after the old ones."""
    grown = deepcopy(tagger)
    grown.items = [*tagger.items, *new_items]
    grown.head = type(tagger.head)(grown.items, tagger.config).to(flair.device)
    weights = grown.head.state_dict()
    for name, weight in tagger.head.state_dict().items():
        weights[name][: len(weight)] = weight
    return grown.eval()


def _completed(conversations: list[Conversation], tagger: ClinerDialogTagger) -> Iterator[Conversation]:
    for given, found in zip(conversations, tagger.tag_quietly(conversations), strict=True):
        if given.windows and not any(turn.entities for turn in given.turns):
            yield replace(given, windows=[_with_labels(window, found) for window in given.windows], stated_record=None)
        elif tagger.config.head == "windows":
            yield replace(found, windows=[_with_labels(window, given) for window in found.windows or []])
        else:
            yield replace(
                given, turns=list(map(_with_mentions, given.turns, found.turns, strict=True)), stated_record=None
            )


def _with_labels(window: WindowLabels, other: Conversation) -> WindowLabels:
    """The window with the labels that `other` has within its turns."""
    added = ((entry.type, entry.state) for entry in other.findings() if set(entry.turns) <= set(window.turns))
    return window._replace(labels=tuple(dict.fromkeys((*window.labels, *added))))


def _with_mentions(given: Turn, found: Turn) -> Turn:
    """Mentions may not overlap, and the corpus's own win."""
    added = [
        mention
        for mention in found.entities
        if not any(other.start < mention.end and mention.start < other.end for other in given.entities)
    ]
    return replace(given, entities=sorted([*given.entities, *added], key=lambda mention: mention.start))
