"""Tagged referrals to indicators."""

from .indicators import indicator_tables
from .mentions import Mention, Status, check_types, mentions_of, report_mentions, status_columns
from .page import Example, ModelNotes, shown
from .report import Report, check_report_name
from .tally import Tally
from .term_files import load_terms
from .terms import Term, Terms, distinct_diseases
from .wording import Language

__all__ = [
    "Example",
    "Language",
    "Mention",
    "ModelNotes",
    "Report",
    "Status",
    "Tally",
    "Term",
    "Terms",
    "check_report_name",
    "check_types",
    "distinct_diseases",
    "indicator_tables",
    "load_terms",
    "mentions_of",
    "report_mentions",
    "shown",
    "status_columns",
]
