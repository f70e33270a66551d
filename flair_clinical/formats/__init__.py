"""Files to records and back. A file's format follows from its extension."""

from .annotations.conll import ConllLayout, ConllOptions
from .dialogs.dispatch import holds_dialogs, read_dialog_splits, read_dialogs, read_texts, stream_dialogs, write_dialogs
from .dialogs.transcripts import parse_transcript
from .dispatch import (
    ToolFormat,
    check_output,
    is_table,
    output_format,
    read_documents,
    read_splits,
    stream_documents,
    texts_to_tag,
    write_documents,
)
from .output import check_place
from .splits import Split, check_split_names, split_to_score

__all__ = [
    "ConllLayout",
    "ConllOptions",
    "Split",
    "ToolFormat",
    "check_output",
    "check_place",
    "check_split_names",
    "holds_dialogs",
    "is_table",
    "output_format",
    "parse_transcript",
    "read_dialog_splits",
    "read_dialogs",
    "read_documents",
    "read_splits",
    "read_texts",
    "split_to_score",
    "stream_dialogs",
    "stream_documents",
    "texts_to_tag",
    "write_dialogs",
    "write_documents",
]
