"""All that is measured of a tagger."""

from dataclasses import dataclass
from typing import Any

from .detail_scores import DetailScores
from .scores import EntityScores


@dataclass(frozen=True)
class TaggerScores(EntityScores):
    """Entity scores, with those of the details: end to end, and for the gold entities."""

    details: DetailScores
    details_given_entities: DetailScores

    def to_dict(self) -> dict[str, Any]:
        details = {"end_to_end": self.details.to_dict(), "given_entities": self.details_given_entities.to_dict()}
        return super().to_dict() | ({"details": details} if self.details.rows() else {})
