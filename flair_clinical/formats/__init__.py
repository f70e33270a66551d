"""Files to records and back. A file's format follows from its extension."""

from .conll import ConllLayout, ConllOptions
from .dispatch import check_output, check_place, read_documents, read_gold, read_splits, write_documents
from .splits import Split

__all__ = [
    "ConllLayout",
    "ConllOptions",
    "Split",
    "check_output",
    "check_place",
    "read_documents",
    "read_gold",
    "read_splits",
    "write_documents",
]
