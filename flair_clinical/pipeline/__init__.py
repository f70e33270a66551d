"""A model over many records."""

from .reporting import report
from .scoring import predictions_of, score_dialog_tagger, score_tagger
from .spark import tag_spark
from .tables import tag_table, write_entities
from .tagging import explain_to_file, tagged, tagged_dialogs

__all__ = [
    "explain_to_file",
    "predictions_of",
    "report",
    "score_dialog_tagger",
    "score_tagger",
    "tag_spark",
    "tag_table",
    "tagged",
    "tagged_dialogs",
    "write_entities",
]
