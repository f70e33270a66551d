"""Agreement between annotators as strict and relaxed F1 (Báez et al., section 2.4)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from ..records import Document
from ..runtime.errors import InputError
from .pairing import aligned
from .tables import ALL, Tabular, frame
from .tagger_scores import TaggerScores, score_predictions

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True)
class Agreement(Tabular):
    """The scores of each pair of annotators, the first standing as gold. F1 is the same either way round."""

    pairs: dict[tuple[str, str], TaggerScores]

    def tables(self) -> dict[str, DataFrame]:
        tables = {}
        for (first, second), scores in self.pairs.items():
            relaxed = {**scores.relaxed_by_type, ALL: scores.relaxed}
            strict = {**scores.strict_by_type, ALL: scores.strict}
            rows = ((name, c.gold, c.predicted, c.f1, relaxed[name].f1) for name, c in strict.items())
            tables[f"{first} and {second}"] = frame(
                rows, type=str, first=int, second=int, strict_f1=float, relaxed_f1=float
            )
            if details := [(name, c.gold, c.predicted, c.f1) for name, c in scores.details.rows().items()]:
                tables[f"{first} and {second}: details"] = frame(details, detail=str, first=int, second=int, f1=float)
        if len(self.pairs) > 1:
            means = [(*pair, scores.strict.f1, scores.relaxed.f1) for pair, scores in self.pairs.items()]
            tables["All pairs"] = frame(means, first=str, second=str, strict_f1=float, relaxed_f1=float)
        return tables

    def to_dict(self) -> dict[str, Any]:
        return {"pairs": [{"first": a, "second": b, **scores.to_dict()} for (a, b), scores in self.pairs.items()]}


def measure_agreement(annotators: Mapping[str, Sequence[Document]]) -> Agreement:
    """Compare every two annotators' documents, which are matched by id and must have the same texts."""
    if len(annotators) < 2:
        raise InputError(f"agreement needs the documents of at least two annotators, got {len(annotators)}")
    if not any(document.entities for documents in annotators.values() for document in documents):
        raise InputError(f"{' and '.join(annotators)}: there is no annotated entity to agree on")
    pairs = {}
    for first, second in combinations(annotators, 2):
        others = aligned(annotators[first], annotators[second], (first, second))
        pairs[first, second] = score_predictions(annotators[first], others)
    return Agreement(pairs)
