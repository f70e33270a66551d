"""Recognise annotation formats that we cannot read, so that such files are refused and not read as unannotated."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime.errors import InputError, Losses
from ..files import suffix_of
from ..json_values import errors_at, json_records
from ..suffixes import DELIMITED
from ..text_files import TextFile
from .conll_lines import PLAIN_TAG, are_tagged, check_dialect
from .jsonl import has_our_entities

if TYPE_CHECKING:
    from ..tables import Table

_EXAMPLE_LINE = '{"text": "No HTA", "entities": [{"start": 3, "end": 6, "type": "Disease"}]}'
_ANNOTATION_KEYS = {
    "label",
    "labels",
    "annotation",
    "annotations",
    "spans",
    "ents",
    "entity",
    "ner",
    "mentions",
    "tags",
}
# Names of keys and columns, in lower case and without separators.
_START = re.compile(r"(char|token|span)?(start|begin|inicio)(offset|char|pos|position|idx|index)?")
_END = re.compile(r"(char|token|span)?(end|stop|fin)(offset|char|pos|position|idx|index)?")
_OFFSETS = re.compile(r"offsets?|span|range")
_TYPE = re.compile(r"(entity)?(type|label|tag|group|class|category)s?|entity|tipo|etiqueta")
_LINES_TO_CHECK = 2000
_DEEPEST_NESTING = 6


def check_unread_file(file: Path) -> None:
    """Refuse a file that holds annotations under an extension that does not lead to a reader for them."""
    records, lines = [], []
    # Any other fault is for the file's reader to name, if it has one.
    with suppress(InputError, OSError):
        if suffix_of(file) == ".json":
            records = list(json_records(file))
        elif suffix_of(file) in (".txt", *DELIMITED):
            lines = list(islice(TextFile(file).lines(), _LINES_TO_CHECK))
    if suffix_of(file) == ".conllu":
        check_dialect(file)
    check_not_delimited_conll(lines, file)
    for place, _, record in records:
        with errors_at(place):
            check_json_record(record)


def check_json_record(record: Any) -> None:
    """Refuse a JSON value that holds entities in another tool's way. The caller adds the place."""
    if source := _source_of(record):
        raise InputError(
            f"looks like {source}, which cannot be read; rewrite it as .jsonl lines such as {_EXAMPLE_LINE}"
        )


def check_not_delimited_conll(lines: Iterable[str], path: Path) -> None:
    """Refuse tokens with tags between commas or semicolons, where a token that is a comma could not be told."""
    rows = [re.split("[;,]", line.strip()) for line in islice(lines, _LINES_TO_CHECK) if line.strip()]
    if are_tagged([[] if " " in token else list(map(str.strip, cells)) for token, *cells in rows]):
        raise InputError(f"{path}: looks like CoNLL with commas or semicolons; save it with tabs, as .tsv or .conll")


def check_not_entity_table(table: Table, text_column: int) -> None:
    """Refuse a table with a row for each entity. In a table of texts, a `start` and an `end` are dates or the like."""
    start, end, kind = (
        next((index for index, name in enumerate(table.columns) if pattern.fullmatch(_plain(name))), None)
        for pattern in (_START, _END, _TYPE)
    )
    if start is None or end is None or kind is None:
        return
    frame = next(table.batches({"text": text_column, "start": start, "end": end}, Losses()), None)
    rows = [] if frame is None else frame.select("text", "start", "end").head(_LINES_TO_CHECK).rows()
    fits = [_are_offsets(text, first, last) for text, first, last in rows if first]
    if not rows or sum(fits) > len(fits) / 2:
        raise InputError(
            f"{table.name}: its columns {table.columns[start]} and {table.columns[end]} make it "
            "a table of entities; if `tag` wrote it, give the texts that were tagged with --texts"
        )


def _source_of(record: Any) -> str | None:
    if isinstance(record, list) and len(record) == 2 and isinstance(record[0], str) and _holds_spans(record[1]):
        return "spaCy's training data (a text paired with its entities)"
    if not isinstance(record, dict):
        return None
    if entities := record.get("entities"):
        return _tool("entities") if not has_our_entities(record) and _holds_spans(entities) else None
    text = record["text"] if isinstance(record.get("text"), str) else ""
    for key, value in record.items():
        is_annotation_key = key.lower() in _ANNOTATION_KEYS
        if (
            not (value and isinstance(value, list | dict))
            or key == "tokens"
            or ("entities" in record and not is_annotation_key)
        ):
            continue
        if _is_tag_list(key, value, record.get("tokens")):
            return f'a Hugging Face data set (a tag for each token under "{key}")'
        if _holds_spans(value, None if is_annotation_key else len(text)) or (
            is_annotation_key and _holds_mentions(value, text)
        ):
            return _tool(key)
    return None


def _tool(key: str) -> str:
    tool = {"ents": "spaCy's JSON", "entities": "spaCy's or another tool's JSON"}.get(key, "another tool's export")
    return f'{tool} (entities in its own form under "{key}")'


def _holds_spans(value: Any, text_length: int | None = None, depth: int = 0) -> bool:
    """Whether a JSON value has a start and an end offset somewhere in it.

    With `text_length`, the span must also have a type and lie within the text. This stricter test is for keys that may
    hold anything.
    """
    if not isinstance(value, list | dict) or depth > _DEEPEST_NESTING:
        return False
    if isinstance(value, dict):
        fields = {_plain(key): item for key, item in value.items()}
        edges = [item for pattern in (_START, _END) for key, item in fields.items() if pattern.fullmatch(key)]
        edges = edges or next((v for key, v in fields.items() if _OFFSETS.fullmatch(key) and type(v) is list), [])
        has_type = any(map(_TYPE.fullmatch, fields))
    else:
        # The numbers of a list of classes, as in "labels": [0, 3], are no offsets.
        edges, has_type = value if depth else [], any(isinstance(item, str) for item in value)
    offsets = [edge for edge in edges if type(edge) in (int, float) and edge % 1 == 0]
    if len(offsets) >= 2 and (text_length is None or (has_type and 0 <= offsets[0] < offsets[1] <= text_length)):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return any(_holds_spans(item, text_length, depth + 1) for item in inner)


def _holds_mentions(value: Any, text: str) -> bool:
    """Entities that are quoted without offsets, as in `{"text": "HTA", "label": "Disease"}`."""
    return any(
        any(_TYPE.fullmatch(_plain(key)) for key in item) and isinstance(item.get("text"), str) and item["text"] in text
        for item in value
        if isinstance(item, dict)
    )


def _is_tag_list(key: str, value: Any, tokens: Any) -> bool:
    is_by_token = isinstance(tokens, list) and len(tokens) == len(value)
    if all(type(item) is int for item in value):
        return key == "ner_tags" or (is_by_token and key.lower() in _ANNOTATION_KEYS)
    if all(isinstance(item, str) and PLAIN_TAG.fullmatch(item) for item in value) and set(value) != {"O"}:
        return key == "ner_tags" or is_by_token or bool({item[0] for item in value} & {"O", "I"})
    return key == "ner_tags"


def _are_offsets(text: str, start: str, end: str) -> bool:
    """Whether `start` and `end` look like offsets: their difference is the text's length, or they lie within it."""
    if not all(re.fullmatch(r"\d{1,9}(\.0)?", cell.strip()) for cell in (start, end)):
        return False
    return float(end) - float(start) == len(text) or float(start) < float(end) <= len(text)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
