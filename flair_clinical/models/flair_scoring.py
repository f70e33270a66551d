"""Flair's `evaluate`, kept from giving a score that misleads and from writing patient text unasked."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from flair.data import DataPoint, Label
from flair.nn import Classifier

from ..runtime.errors import InputError

_PREDICTED = "predicted"


class ScoredModel:
    """Stands in for a model in Flair's `evaluate`, and drops the predictions that do not count."""

    def __init__(self, model: Classifier[Any], counts: Callable[[Any, Label], bool]) -> None:
        self._model, self._counts = model, counts
        # The trainer names dev.tsv and test.tsv of its own accord, and passes nothing that tells it from a user.
        callers = (frame.frame.f_globals.get("__name__", "") for frame in inspect.stack(0))
        self._may_write_text = not any(name.startswith("flair.trainers") for name in callers)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def predict(self, points: Any, **options: Any) -> Any:
        loss = self._model.predict(points, **options)
        for point in points:
            if dropped := [label for label in point.get_labels(_PREDICTED) if not self._counts(point, label)]:
                for layers in (point.annotation_layers, *(label.data_point.annotation_layers for label in dropped)):
                    layers[_PREDICTED] = [label for label in layers[_PREDICTED] if self._counts(point, label)]
        return loss

    def _print_predictions(self, points: list[Any], gold_label_type: str) -> list[str]:
        return Classifier._print_predictions(self._model, points, gold_label_type) if self._may_write_text else []


def check_label_type(points: Sequence[DataPoint], wanted: str, usual: str) -> None:
    """Refuse a label type that none of the data points has, unless they are simply without labels."""
    present = {name for point in points for name in point.annotation_layers if point.get_labels(name)}
    others = sorted(name for name in present if not name.startswith(_PREDICTED))
    if wanted not in present and (others or wanted != usual):
        raise InputError(f"nothing is labelled {wanted!r}; the label types here are: {', '.join(others) or 'none'}")
