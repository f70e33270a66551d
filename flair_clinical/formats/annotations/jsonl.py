"""JSON Lines: one document a line."""

import sys
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...records import Document, Entity, Offsets, Relation
from ...runtime.errors import InputError
from ..json_values import checked_offsets, field_of, items_of, present, text_of, write_json_lines

DOCUMENT_KEYS = (
    "id",
    "text",
    "entities",
    "relations",
    "tokens",
    "other_annotations",
    "entities_only",
    "annotated_types",
)


def write_jsonl(documents: Iterable[Document], path: Path) -> None:
    write_json_lines(map(document_json, documents), path)


def document_json(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "text": document.text,
        "entities": [entity_json(entity) for entity in document.entities],
        "relations": [_relation_json(relation) for relation in document.relations],
        **present(tokens=document.tokens, other_annotations=document.other_annotations or None),
        **present(entities_only=document.entities_only or None, annotated_types=document.annotated_types),
        **{key: value for key, value in document.metadata.items() if key not in DOCUMENT_KEYS},
    }


def entity_json(entity: Entity) -> dict[str, Any]:
    return present(
        start=entity.start,
        end=entity.end,
        text=entity.text,
        type=entity.type,
        subtype=entity.subtype,
        state=entity.state,
        status=entity.status,
        code=entity.code,
        score=entity.score,
        attributes=list(entity.attributes),
        fragments=entity.fragments or None,
        notes=entity.notes or None,
        id=entity.id,
    )


def _relation_json(relation: Relation) -> dict[str, Any]:
    roles = None if relation.roles == ("Arg1", "Arg2") else relation.roles
    return present(type=relation.type, head=relation.head, tail=relation.tail, roles=roles, id=relation.id)


def has_our_entities(record: dict[str, Any]) -> bool:
    """Beside entities of ours, any other key is metadata."""
    items = record.get("entities")
    return isinstance(items, list) and any(
        isinstance(item, dict) and item.keys() >= {"start", "type"} for item in items
    )


def document_from_json(record: Any, annotations: bool) -> Document:
    if not isinstance(record, dict):
        raise InputError('expected a JSON object such as {"text": "No HTA"}')
    text = text_of(record)
    document = Document(text, id=field_of(record, "id", str | int | float, None))
    if record.get("tokens") is not None:
        document.tokens = _tokens(field_of(record, "tokens", list), text)
    if annotations:
        document.entities = [entity_from_json(entity, text) for entity in items_of(record, "entities", dict)]
        document.relations = [_relation(item, len(document.entities)) for item in items_of(record, "relations", dict)]
        document.other_annotations = items_of(record, "other_annotations", str)
        document.entities_only = field_of(record, "entities_only", bool, False)
        document.annotated_types = tuple(items_of(record, "annotated_types", str)) or None
        document.metadata = {key: value for key, value in record.items() if key not in DOCUMENT_KEYS}
    return document


def entity_from_json(record: dict[str, Any], text: str) -> Entity:
    start, end = checked_offsets([record.get("start"), record.get("end")], text, "an entity")
    if field_of(record, "text", str, text[start:end]) != text[start:end]:
        raise InputError(f'the "text" of the entity at {start}-{end} is not the text at those offsets')
    if not field_of(record, "type", str).strip():
        raise InputError(f'the "type" of the entity at {start}-{end} is empty')
    score = field_of(record, "score", int | float, None)
    if abs(score or 0) > sys.float_info.max:
        raise InputError(f'the "score" of the entity at {start}-{end} is not finite')
    return Entity(
        start,
        end,
        text[start:end],
        record["type"],
        score=score if score == score else None,  # pandas has NaN for no value.
        attributes=tuple(items_of(record, "attributes", str)),
        subtype=field_of(record, "subtype", str, None),
        fragments=tuple(checked_offsets(pair, text, "a fragment") for pair in items_of(record, "fragments", list)),
        state=field_of(record, "state", str, None),
        notes=tuple(items_of(record, "notes", str)),
        id=_as_text(record.get("id")),
        status=_as_text(record.get("status")),
        code=_as_text(record.get("code")),
    )


def _as_text(value: Any) -> str | None:
    return None if value is None or value != value else str(value)


def _relation(record: dict[str, Any], entity_count: int) -> Relation:
    head, tail = field_of(record, "head", int), field_of(record, "tail", int)
    if not (0 <= head < entity_count and 0 <= tail < entity_count):
        raise InputError(
            f"a relation links entities {head} and {tail}, but the line has {entity_count}, counted from 0"
        )
    roles = items_of(record, "roles", str) or ["Arg1", "Arg2"]
    if len(roles) != 2:
        raise InputError('a relation\'s "roles" must be two names')
    return Relation(field_of(record, "type", str), head, tail, (roles[0], roles[1]), field_of(record, "id", str, None))


def _tokens(items: list[Any], text: str) -> list[Offsets]:
    """Tokens come as `[start, end]` pairs, as objects with those keys, or as strings that are looked up in turn."""
    tokens: list[Offsets] = []
    for item in items:
        if isinstance(item, str):
            start = text.find(item, tokens[-1][1] if tokens else 0)
            if start < 0:
                raise InputError(f"token {len(tokens) + 1} is not in the text after the token before it")
            item = [start, start + len(item)]
        elif isinstance(item, dict):
            item = [item.get("start"), item.get("end")]
        tokens.append(checked_offsets(item, text, "a token"))
    if any(start == end for start, end in tokens) or any(left[1] > right[0] for left, right in pairwise(tokens)):
        raise InputError("tokens must be in order, not empty and not overlapping")
    return tokens
