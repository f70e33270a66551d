"""JSON Lines: one document a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..records import Document, Entity, Offsets, Relation
from .files import read_text

_KEYS = ("id", "text", "entities", "relations", "tokens", "other_annotations")
_REQUIRED = object()


def read_jsonl(path: Path, annotations: bool = True) -> Iterator[Document]:
    """A line without an id gets its line number. Blank lines are passed over."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            yield _document(json.loads(line), str(number), annotations)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {number}, column {error.colno}: not JSON ({error.msg})") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None


def write_jsonl(documents: Iterable[Document], path: Path) -> None:
    # Half a surrogate pair, which JSON can hold and UTF-8 cannot, goes back to being its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for document in documents:
            line = json.dumps(document_json(document), ensure_ascii=False)
            # Valid as they are, but many readers would end the line at these.
            file.write(line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n")


def document_json(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "text": document.text,
        "entities": [_entity_json(entity) for entity in document.entities],
        "relations": [_relation_json(relation) for relation in document.relations],
        **_present(tokens=document.tokens, other_annotations=document.other_annotations or None),
        **{key: value for key, value in document.metadata.items() if key not in _KEYS},
    }


def _entity_json(entity: Entity) -> dict[str, Any]:
    return _present(
        start=entity.start,
        end=entity.end,
        text=entity.text,
        type=entity.type,
        subtype=entity.subtype,
        score=entity.score,
        attributes=list(entity.attributes),
        fragments=entity.fragments or None,
        notes=entity.notes or None,
        id=entity.id,
    )


def _relation_json(relation: Relation) -> dict[str, Any]:
    roles = None if relation.roles == ("Arg1", "Arg2") else relation.roles
    return _present(type=relation.type, head=relation.head, tail=relation.tail, roles=roles, id=relation.id)


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _document(record: Any, default_id: str, annotations: bool) -> Document:
    if not isinstance(record, dict):
        raise InputError('expected a JSON object such as {"text": "No HTA"}')
    record = {key.strip().lower() if key.strip().lower() in _KEYS else key: value for key, value in record.items()}
    if "text" not in record:
        raise InputError('there is no "text" key')
    text = _field(record, "text", str, "")
    document = Document(text, id=_field(record, "id", str | int | float, default_id))
    if record.get("tokens") is not None:
        document.tokens = _tokens(_field(record, "tokens", list), text)
    if annotations:
        document.entities = [_entity(entity, text) for entity in _items(record, "entities", dict)]
        document.relations = [_relation(item, len(document.entities)) for item in _items(record, "relations", dict)]
        document.other_annotations = _items(record, "other_annotations", str)
        document.metadata = {key: value for key, value in record.items() if key not in _KEYS}
    return document


def _entity(record: dict[str, Any], text: str) -> Entity:
    start, end = _offsets([record.get("start"), record.get("end")], text, "an entity")
    if _field(record, "text", str, text[start:end]) != text[start:end]:
        raise InputError(f'the "text" of the entity at {start}-{end} is not the text at those offsets')
    if not _field(record, "type", str).strip():
        raise InputError(f'the "type" of the entity at {start}-{end} is empty')
    return Entity(
        start,
        end,
        text[start:end],
        record["type"],
        score=_field(record, "score", int | float, None),
        attributes=tuple(_items(record, "attributes", str)),
        subtype=_field(record, "subtype", str, None),
        fragments=tuple(_offsets(pair, text, "a fragment") for pair in _items(record, "fragments", list)),
        notes=tuple(_items(record, "notes", str)),
        id=None if record.get("id") is None else str(record["id"]),
    )


def _relation(record: dict[str, Any], entity_count: int) -> Relation:
    head, tail = _field(record, "head", int), _field(record, "tail", int)
    if not (0 <= head < entity_count and 0 <= tail < entity_count):
        raise InputError(
            f"a relation links entities {head} and {tail}, but the line has {entity_count}, counted from 0"
        )
    roles = _items(record, "roles", str) or ["Arg1", "Arg2"]
    if len(roles) != 2:
        raise InputError('a relation\'s "roles" must be two names')
    return Relation(_field(record, "type", str), head, tail, (roles[0], roles[1]), _field(record, "id", str, None))


def _tokens(items: list[Any], text: str) -> list[Offsets]:
    """Tokens come as `[start, end]` pairs, or as strings that are looked up in turn."""
    tokens: list[Offsets] = []
    for item in items:
        if isinstance(item, str):
            start = text.find(item, tokens[-1][1] if tokens else 0)
            if start < 0:
                raise InputError(f"token {len(tokens) + 1} is not in the text after the token before it")
            item = [start, start + len(item)]
        tokens.append(_offsets(item, text, "a token"))
    if any(start == end for start, end in tokens) or any(left[1] > right[0] for left, right in pairwise(tokens)):
        raise InputError("tokens must be in order, not empty and not overlapping")
    return tokens


def _offsets(pair: Any, text: str, subject: str) -> Offsets:
    if not (isinstance(pair, list) and len(pair) == 2 and all(type(number) is int for number in pair)):
        raise InputError(f"{subject} needs a start and an end, as whole numbers")
    if not 0 <= pair[0] <= pair[1] <= len(text):
        raise InputError(f"{subject} at {pair[0]}-{pair[1]} does not lie within the text's {len(text)} characters")
    return pair[0], pair[1]


def _field(record: dict[str, Any], key: str, kind: Any, default: Any = _REQUIRED) -> Any:
    value = record.get(key)
    if value is None and default is not _REQUIRED:
        return default
    if not isinstance(value, kind):
        came = "nothing" if value is None else type(value).__name__
        raise InputError(f'"{key}" must be {getattr(kind, "__name__", kind)}, but is {came}')
    return value


def _items(record: dict[str, Any], key: str, kind: type) -> list[Any]:
    items = _field(record, key, list, [])
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f'every item of "{key}" must be {kind.__name__}')
    return items
