"""Records to Flair's data points and corpora."""

from .corpora import BratCorpus, DocumentCorpus, NestedConllCorpus
from .dialog import Dialog
from .dialog_corpora import CmddCorpus, DialogCorpus, MdcfnpcCorpus, MieCorpus
from .sentences import labelled_spans, make_sentence, text_and_tokens
from .waiting_list import WAITING_LIST_PARENT_TYPES, WaitingListCorpus

__all__ = [
    "WAITING_LIST_PARENT_TYPES",
    "BratCorpus",
    "CmddCorpus",
    "Dialog",
    "DialogCorpus",
    "DocumentCorpus",
    "MdcfnpcCorpus",
    "MieCorpus",
    "NestedConllCorpus",
    "WaitingListCorpus",
    "labelled_spans",
    "make_sentence",
    "text_and_tokens",
]
