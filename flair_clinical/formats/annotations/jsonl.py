"""JSON Lines: one document a line."""

import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...records import Document, Entity, Offsets, Relation
from ...records.limits import check_text_length
from ...runtime.errors import InputError
from ..json_values import errors_at, field_of, items_of, json_lines, present, with_known_keys, write_json_lines
from .unread import check_json_record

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


def read_jsonl(path: Path, annotations: bool = True) -> Iterator[Document]:
    """A line without an id gets its line number."""
    for number, record in json_lines(path):
        with errors_at(f"{path}, line {number}"):
            document = _document(record, str(number), annotations)
        yield document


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


def _document(record: Any, default_id: str, annotations: bool) -> Document:
    record = with_known_keys(record, DOCUMENT_KEYS) if isinstance(record, dict) else record
    # A line without a text cannot be tagged either, and the tool that wrote it is the better cause to name.
    if annotations or not isinstance(record, dict) or "text" not in record:
        check_json_record(record)
    if not isinstance(record, dict):
        raise InputError('expected a JSON object such as {"text": "No HTA"}')
    if "text" not in record:
        raise InputError("this is a dialog, not a text" if "turns" in record else 'there is no "text" key')
    text = field_of(record, "text", str, "")
    check_text_length(text)
    document = Document(text, id=field_of(record, "id", str | int | float, default_id))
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
    start, end = _offsets([record.get("start"), record.get("end")], text, "an entity")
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
        fragments=tuple(_offsets(pair, text, "a fragment") for pair in items_of(record, "fragments", list)),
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
        tokens.append(_offsets(item, text, "a token"))
    if any(start == end for start, end in tokens) or any(left[1] > right[0] for left, right in pairwise(tokens)):
        raise InputError("tokens must be in order, not empty and not overlapping")
    return tokens


def _offsets(pair: Any, text: str, subject: str) -> Offsets:
    if not (isinstance(pair, list) and len(pair) == 2 and all(map(_is_whole, pair))):
        raise InputError(f"{subject} needs a start and an end, as whole numbers")
    start, end = map(int, pair)
    if not 0 <= start <= end <= len(text):
        raise InputError(f"{subject} at {start}-{end} does not lie within the text's {len(text)} characters")
    return start, end


def _is_whole(number: Any) -> bool:
    """A data frame writes 3 as 3.0."""
    return type(number) is int or (type(number) is float and number.is_integer())
