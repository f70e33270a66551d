"""Records to Flair's data points and corpora."""

from .corpora import BratCorpus, DocumentCorpus, NestedConllCorpus
from .dialog import Dialog
from .dialog_corpora import CmddCorpus, DialogCorpus, MdcfnpcCorpus, MieCorpus
from .recutting import fit_to_sentence
from .sentences import (
    Coverage,
    add_spans,
    coverage_of,
    fix_tokens,
    has_fixed_tokens,
    labelled_spans,
    make_sentence,
    remove_spans,
    text_and_tokens,
)
from .waiting_list import WAITING_LIST_PARENT_TYPES, WaitingListCorpus

__all__ = [
    "WAITING_LIST_PARENT_TYPES",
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
    "add_spans",
    "coverage_of",
    "fit_to_sentence",
    "fix_tokens",
    "has_fixed_tokens",
    "labelled_spans",
    "make_sentence",
    "remove_spans",
    "text_and_tokens",
]
