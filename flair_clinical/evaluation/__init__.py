"""Records to figures."""

from .scores import Counts, EntityScores, score_entities

__all__ = ["Counts", "EntityScores", "score_entities"]
