"""Records to Flair's data points and corpora."""

from .corpora import BratCorpus, DocumentCorpus, NestedConllCorpus
from .dialog import Dialog
from .dialog_corpora import CmddCorpus, DialogCorpus, MdcfnpcCorpus, MieCorpus
from .sentences import Coverage, coverage_of, labelled_spans, make_sentence, set_spans, text_and_tokens
from .waiting_list import WAITING_LIST_PARENT_TYPES, WAITING_LIST_RULES, WaitingListCorpus

__all__ = [
    "WAITING_LIST_PARENT_TYPES",
    "WAITING_LIST_RULES",
    "BratCorpus",
    "CmddCorpus",
    "Coverage",
    "Dialog",
    "DialogCorpus",
    "DocumentCorpus",
    "MdcfnpcCorpus",
    "MieCorpus",
    "NestedConllCorpus",
    "WaitingListCorpus",
    "coverage_of",
    "labelled_spans",
    "make_sentence",
    "set_spans",
    "text_and_tokens",
]
