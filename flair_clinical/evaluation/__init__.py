"""Records to figures."""

from .dialog_scores import DialogScores, score_dialogs
from .scores import Counts, EntityScores, score_entities

__all__ = ["Counts", "DialogScores", "EntityScores", "score_dialogs", "score_entities"]
