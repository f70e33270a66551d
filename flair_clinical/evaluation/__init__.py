"""Records to figures."""

from .agreement import Agreement, measure_agreement
from .calibration import calibration_table
from .consistency import disputed_entities, inconsistent_labels
from .detail_scores import DetailScores, score_details
from .dialog_scores import DialogScores, score_dialogs
from .error_analysis import ERROR_KINDS, ErrorAnalysis, analyze_errors
from .nesting import NestingScores, score_nesting
from .pairing import aligned
from .scores import Counts, EntityScores, score_entities
from .significance import Comparison, Intervals, bootstrap_intervals, compare_predictions
from .statistics import CorpusStatistics, corpus_statistics
from .tables import Tabular
from .tagger_scores import TaggerScores, score_predictions

__all__ = [
    "ERROR_KINDS",
    "Agreement",
    "Comparison",
    "CorpusStatistics",
    "Counts",
    "DetailScores",
    "DialogScores",
    "EntityScores",
    "ErrorAnalysis",
    "Intervals",
    "NestingScores",
    "Tabular",
    "TaggerScores",
    "aligned",
    "analyze_errors",
    "bootstrap_intervals",
    "calibration_table",
    "compare_predictions",
    "corpus_statistics",
    "disputed_entities",
    "inconsistent_labels",
    "measure_agreement",
    "score_details",
    "score_dialogs",
    "score_entities",
    "score_nesting",
    "score_predictions",
]
