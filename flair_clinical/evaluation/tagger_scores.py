"""All that is measured of a tagger, or of its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..records import Document
from .detail_scores import DetailScores, score_details
from .nesting import NestingScores, score_nesting
from .scores import EntityScores, counts_frame, score_entities

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True)
class TaggerScores(EntityScores):
    """Entity scores, with those of nesting and of the details: end to end, and for the gold entities."""

    details: DetailScores
    details_given_entities: DetailScores
    nesting: NestingScores

    def tables(self) -> dict[str, DataFrame]:
        details = {"Details": self.details.rows(), "Details, given the entities": self.details_given_entities.rows()}
        shown = {title: counts_frame("detail", rows) for title, rows in details.items() if rows}
        return super().tables() | self.nesting.tables() | shown

    def to_dict(self) -> dict[str, Any]:
        details = {"end_to_end": self.details.to_dict(), "given_entities": self.details_given_entities.to_dict()}
        scores = super().to_dict() | {"nesting": self.nesting.to_dict()}
        return scores | ({"details": details} if self.details.rows() else {})


def score_predictions(gold: Sequence[Document], predicted: Sequence[Document]) -> TaggerScores:
    """Every score that needs no model. Predictions from a source with no place for details get no scores for them."""
    has_details = not all(document.entities_only for document in predicted)
    return TaggerScores(
        **vars(score_entities(gold, predicted)),
        details=score_details(gold, predicted) if has_details else score_details([], []),
        details_given_entities=score_details([], []),
        nesting=score_nesting(gold, predicted),
    )
