"""How sure an F1 is, and whether two differ. Documents are resampled whole, as their entities are not independent."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ..records import Document
from ..runtime.errors import InputError
from .nesting import score_nesting
from .pairing import paired
from .scores import Counts, score_entities
from .tables import Tabular, frame

if TYPE_CHECKING:
    from polars import DataFrame

RESAMPLES = 2000
_NUMBERS_AT_ONCE = 1_000_000


class Interval(NamedTuple):
    f1: float
    low: float
    high: float


class Difference(NamedTuple):
    """Two F1s, the first minus the second with the bounds of its interval, and the two-sided p-value."""

    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class Intervals(Tabular):
    """By score: `strict`, `relaxed`, the five of nesting, and `type NAME` for each type's strict F1."""

    scores: dict[str, Interval]
    confidence: float

    def tables(self) -> dict[str, DataFrame]:
        return {f"F1 with {100 * self.confidence:g}% intervals": _frame(self.scores, Interval._fields)}

    def to_dict(self) -> dict[str, Any]:
        return _to_dict(self.scores, self.confidence)


@dataclass(frozen=True)
class Comparison(Tabular):
    """By score, as in `Intervals`."""

    amounts = ("p_value",)

    scores: dict[str, Difference]
    confidence: float

    def tables(self) -> dict[str, DataFrame]:
        title = f"F1 compared, with {100 * self.confidence:g}% intervals of the difference"
        return {title: _frame(self.scores, Difference._fields)}

    def to_dict(self) -> dict[str, Any]:
        return _to_dict(self.scores, self.confidence)


def bootstrap_intervals(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    confidence: float = 0.95,
    resamples: int = RESAMPLES,
    seed: int = 1,
) -> Intervals:
    """Percentile intervals."""
    names, counts = _counts(list(gold), [predicted])
    columns = (_f1(*counts), *_bounds(counts, _f1, confidence, resamples, seed))
    return Intervals({name: Interval(*map(float, row)) for name, *row in zip(names, *columns, strict=True)}, confidence)


def compare_predictions(
    gold: Iterable[Document],
    first: Iterable[Document],
    second: Iterable[Document],
    confidence: float = 0.95,
    resamples: int = RESAMPLES,
    seed: int = 1,
) -> Comparison:
    """A paired permutation test, which swaps the two predictions of a document, and a paired bootstrap interval."""
    import numpy as np
    from scipy.stats import permutation_test

    names, counts = _counts(list(gold), [first, second])
    bounds = _bounds(counts, _f1_difference, confidence, resamples, seed)
    # SciPy swaps single numbers, so it is given the places of each document's counts.
    correct, sizes = np.stack(counts[::2]).ravel(), np.stack(counts[1::2]).ravel()
    test = permutation_test(
        np.arange(correct.size).reshape(2, len(names), -1),
        lambda a, b, axis: _f1_difference(correct[a], sizes[a], correct[b], sizes[b], axis),
        permutation_type="samples",
        **_resampling(counts, resamples, seed),
    )
    columns = (_f1(*counts[:2]), _f1(*counts[2:]), test.statistic, *bounds, test.pvalue)
    rows = zip(names, *columns, strict=True)
    return Comparison({name: Difference(*map(float, row)) for name, *row in rows}, confidence)


def _counts(gold: Sequence[Document], predictions: Sequence[Iterable[Document]]) -> tuple[list[str], list[Any]]:
    """Return the scores' names, and two (scores, documents) arrays for each prediction.

    The first counts the correct entities, and the second the gold plus the predicted ones.
    """
    import numpy as np

    if len(gold) < 2:
        raise InputError(f"intervals and tests resample documents, and need at least 2; got {len(gold)}")
    sides = [[_document_counts(*pair) for pair in paired(gold, predicted)] for predicted in predictions]
    seen = {name for side in sides for row in side for name, counts in row.items() if counts != Counts()}
    general = [name for name in _document_counts(Document(""), Document("")) if name in seen or name == "strict"]
    names = [*general, *sorted(seen.difference(general))]
    arrays = []
    for side in sides:
        cells = [[row.get(name, Counts()) for row in side] for name in names]
        arrays.append(np.array([[cell.correct for cell in row] for row in cells]))
        arrays.append(np.array([[cell.gold + cell.predicted for cell in row] for row in cells]))
    return names, arrays


def _document_counts(gold: Document, predicted: Document) -> dict[str, Counts]:
    scores = score_entities([gold], [predicted])
    types = {f"type {name}": counts for name, counts in scores.strict_by_type.items()}
    return {"strict": scores.strict, "relaxed": scores.relaxed, **score_nesting([gold], [predicted]).rows(), **types}


def _f1(correct: Any, sizes: Any, axis: int = -1) -> Any:
    return 2 * correct.sum(axis) / sizes.sum(axis).clip(min=1)


def _f1_difference(correct: Any, sizes: Any, other_correct: Any, other_sizes: Any, axis: int = -1) -> Any:
    return _f1(correct, sizes, axis) - _f1(other_correct, other_sizes, axis)


def _bounds(counts: list[Any], statistic: Callable[..., Any], confidence: float, resamples: int, seed: int) -> Any:
    from scipy.stats import bootstrap

    if not 0 < confidence < 1 or resamples < 2:
        raise InputError(
            f"expected a confidence between 0 and 1 and 2 or more resamples, got {confidence}, {resamples}"
        )
    options = _resampling(counts, resamples, seed)
    result = bootstrap(counts, statistic, paired=True, confidence_level=confidence, method="percentile", **options)
    return result.confidence_interval


def _resampling(counts: list[Any], resamples: int, seed: int) -> dict[str, Any]:
    batch = max(1, _NUMBERS_AT_ONCE // counts[0].size)
    return {"n_resamples": resamples, "rng": seed, "batch": batch, "vectorized": True, "axis": -1}


def _frame(scores: dict[str, Any], columns: Sequence[str]) -> DataFrame:
    return frame(((name, *row) for name, row in scores.items()), score=str, **dict.fromkeys(columns, float))


def _to_dict(scores: dict[str, Any], confidence: float) -> dict[str, Any]:
    return {"confidence": confidence, "scores": {name: row._asdict() for name, row in scores.items()}}
