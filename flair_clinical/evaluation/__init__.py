"""Records to figures."""

from .detail_scores import DetailScores, score_details
from .dialog_scores import DialogScores, score_dialogs
from .scores import Counts, EntityScores, score_entities
from .tagger_scores import TaggerScores

__all__ = [
    "Counts",
    "DetailScores",
    "DialogScores",
    "EntityScores",
    "TaggerScores",
    "score_details",
    "score_dialogs",
    "score_entities",
]
