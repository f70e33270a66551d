"""Documents in `.jsonl` and `.json`. Several tools share these extensions, so each record shows whose it is."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...records import Document
from ...runtime.errors import InputError, Losses
from ..json_values import errors_at, json_records, with_known_keys
from .doccano import doccano_document, is_doccano
from .jsonl import DOCUMENT_KEYS, document_from_json, has_our_entities
from .label_studio import is_label_studio, label_studio_document, label_studio_text
from .prodigy import is_prodigy, prodigy_document
from .unread import check_json_record


class Tool(NamedTuple):
    """`read` gives None for a record that nobody has accepted."""

    name: str
    wrote: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any], Losses], Document | None]


_LABEL_STUDIO = Tool("Label Studio", is_label_studio, label_studio_document)
_TOOLS = (_LABEL_STUDIO, Tool("Prodigy", is_prodigy, prodigy_document), Tool("doccano", is_doccano, doccano_document))


def read_json_documents(path: Path, annotations: bool, losses: Losses) -> Iterator[Document]:
    """A record without an id gets its number."""
    for place, number, record in json_records(path):
        with errors_at(place):
            document = _document(record, annotations, losses)
        if document is not None:
            document.id = str(number) if document.id is None else document.id
            yield document


def holds_tool_records(path: Path) -> bool:
    """Whether a `.json` file in a folder is a tool's export, and not settings or the like."""
    try:
        return any(tool_of(record) for _, _, record in json_records(path))
    except InputError:
        return False


def tool_of(record: Any) -> Tool | None:
    if not isinstance(record, dict) or has_our_entities(record):
        return None
    return next((tool for tool in _TOOLS if tool.wrote(record)), None)


def _document(record: Any, annotations: bool, losses: Losses) -> Document | None:
    record = with_known_keys(record, DOCUMENT_KEYS) if isinstance(record, dict) else record
    has_text, tool = isinstance(record, dict) and "text" in record, tool_of(record)
    if tool and annotations:
        return tool.read(record, losses)
    if tool is _LABEL_STUDIO:
        return label_studio_text(record)
    if tool and not has_text:
        record = record | {"text": record.get("data")} if "data" in record else record
    elif annotations or not has_text:
        # A line without a text cannot be tagged either, and the tool that wrote it is the better cause to name.
        check_json_record(record)
    return document_from_json(record, annotations)
