"""Records to Flair's data points and corpora."""

from .corpora import BratCorpus, DocumentCorpus, NestedConllCorpus
from .sentences import labelled_spans, make_sentence, text_and_tokens
from .waiting_list import WAITING_LIST_PARENT_TYPES, WaitingListCorpus

__all__ = [
    "WAITING_LIST_PARENT_TYPES",
    "BratCorpus",
    "DocumentCorpus",
    "NestedConllCorpus",
    "WaitingListCorpus",
    "labelled_spans",
    "make_sentence",
    "text_and_tokens",
]
