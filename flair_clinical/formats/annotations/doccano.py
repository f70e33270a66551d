"""doccano's JSON Lines: `label` triples, or in a project with relations, `entities` and `relations`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...records import Document
from ...runtime.errors import InputError, Losses
from ..json_values import field_of, items_of, present, text_of
from .offsets import in_utf16, to_utf16
from .tool_spans import Link, ToolSpan, as_spans, count_other_keys, entity_at, linked, located

_SPAN_KEYS = ("label", "labels", "entities", "annotations")
# doccano quotes no text, but it exports the keys that it imported, so this one can say how offsets are counted.
_UNIT_KEY, _UTF16 = "offset_unit", "utf-16"
_KEYS = ("id", "text", "data", "relations", _UNIT_KEY)


def is_doccano(record: dict[str, Any]) -> bool:
    has_own_key = record.get(_UNIT_KEY) == _UTF16 or isinstance(record.get("Comments"), list)
    is_unlabelled = record.get("label") == [] or (has_own_key and record.get("entities") == [])
    return is_unlabelled or any(_are_spans(record.get(key)) for key in _SPAN_KEYS)


def doccano_document(record: dict[str, Any], losses: Losses) -> Document:
    text = text_of(record, "data" if "data" in record and "text" not in record else "text")
    key = _span_key(record)
    items = field_of(record, key, list, [])
    spans, counting = list(map(_span, items)), in_utf16(text)
    if record.get(_UNIT_KEY) == _UTF16:
        entities = [entity_at(text, (counting(span.start), counting(span.end)), span.label) for span in spans]
    else:
        entities = located(text, spans, losses, usual=counting)
    has_relations = key == "entities" and "relations" in record
    links = [
        Link(field_of(item, "type", str), field_of(item, "from_id", int | str), field_of(item, "to_id", int | str))
        for item in (items_of(record, "relations", dict) if has_relations else ())
    ]
    ids = [field_of(item, "id", int | str, None) if isinstance(item, dict) else None for item in items]
    document = linked(text, entities, ids, links, losses)
    document.id, document.entities_only = field_of(record, "id", str | int | float, None), not has_relations
    count_other_keys(record, (*_KEYS, key), losses)
    return document


def doccano_lines(documents: Iterable[Document], losses: Losses) -> Iterator[dict[str, Any]]:
    """The form with relations, which a project without them imports too."""
    for given in documents:
        if not given.text:
            losses["empty texts left out, because doccano refuses them"] += 1
            continue
        document, units = as_spans(given, "doccano", losses, holds=["relations"]), to_utf16(given.text)
        entities = [
            {"id": index, "label": entity.type, "start_offset": units(entity.start), "end_offset": units(entity.end)}
            for index, entity in enumerate(document.entities)
        ]
        relations = [
            {"id": index, "from_id": relation.head, "to_id": relation.tail, "type": relation.type}
            for index, relation in enumerate(document.relations)
        ]
        yield present(id=document.id, text=document.text, entities=entities, relations=relations) | {_UNIT_KEY: _UTF16}


def _span_key(record: dict[str, Any]) -> str:
    """An export repeats the imported keys that its project did not use, and has its own after them, even if empty."""
    exported = ("label", "entities") if "relations" in record else ("label",)
    keys = [
        key
        for key, value in record.items()
        if key in _SPAN_KEYS and (_are_spans(value) or (key in exported and value == []))
    ]
    return keys[-1] if keys else "entities"


def _are_spans(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _is_span(value[0])


def _is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return "start_offset" in item
    return isinstance(item, list) and len(item) == 3 and isinstance(item[2], str)


def _span(item: Any) -> ToolSpan:
    if isinstance(item, dict):
        return ToolSpan.of(item.get("start_offset"), item.get("end_offset"), item.get("label"))
    if not _is_span(item):
        raise InputError('expected each entity as [start, end, "Type"]')
    return ToolSpan.of(*item)
