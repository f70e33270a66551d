"""Make a tagger's scores mean what they say: of the entities that score 0.9, nine in ten should be right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..evaluation import calibration_table
from ..models import ClinerDialogTagger, NestedTagger
from ..records import Document
from ..records.conversation import Conversation
from ..runtime.errors import InputError

_TEMPERATURES = (1.0, 0.8, 0.9, 1.1, 1.2, 1.35, 1.5, 1.7, 2.0, 2.5)


def calibrate(tagger: NestedTagger | ClinerDialogTagger, dev: Sequence[Document] | Sequence[Conversation]) -> float:
    """Give the tagger the temperature under which its scores on `dev` are nearest the truth, and return that."""
    if not dev:
        raise InputError("calibration needs annotated texts or dialogs that the tagger did not learn from")
    weights = {name: weight.clone() for name, weight in tagger.trainable_weights().items()}

    def error_at(temperature: float) -> float:
        tagger.divide_scores(temperature)
        try:
            return _calibration_error(tagger, dev)
        finally:
            tagger.load_state_dict(weights, strict=False)

    best = min(_TEMPERATURES, key=error_at)
    tagger.divide_scores(best)
    return best


def _calibration_error(tagger: Any, dev: Sequence[Any]) -> float:
    """The expected calibration error: each band's gap between mean score and precision, weighted by its entities."""
    if isinstance(tagger, ClinerDialogTagger):
        gold, predicted = (list(map(_with_states_as_types, side)) for side in (dev, tagger.tag(dev)))
    else:
        gold, predicted = [document.fold_types(tagger.config.parent_types) for document in dev], tagger.tag(dev)
    bands = calibration_table(gold, predicted)
    distances = (bands["mean_score"] - bands["right"]).abs() * bands["entities"]
    return float(distances.sum()) / float(bands["entities"].sum()) if len(bands) else 1.0


def _with_states_as_types(conversation: Conversation) -> Document:
    """A mention is right only if its state is too."""
    document = conversation.as_document()
    entities = [replace(entity, type=f"{entity.type} {entity.attributes[0]}") for entity in document.entities]
    return replace(document, entities=entities)
