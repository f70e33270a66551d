"""JSON in and out, with errors that name the place."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..records.limits import MAX_ANNOTATED_CHARACTERS
from ..runtime.errors import InputError
from .text_files import TextFile, read_text

_REQUIRED = object()


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{place}: not JSON ({error.msg})") from None
    except ValueError, RecursionError:
        raise InputError(f"{path}, line {first_line}: JSON too deeply nested, or with too long a number") from None


def json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and value. Blank lines are passed over."""
    for number, line in enumerate(TextFile(path).lines(MAX_ANNOTATED_CHARACTERS), start=1):
        # Files that were joined end to end keep their byte order marks.
        line = line.removeprefix("\ufeff").rstrip()
        if line in ("[", "{"):
            raise InputError(f"{path}, line {number}: JSON Lines needs each object whole on a line, and in no list")
        if line:
            yield number, parse_json(line, path, number)


def json_records(path: Path) -> list[Any]:
    """The items of a `.json` file's list, or its one value; if it is JSON Lines under that name, its first line."""
    text = read_text(path, MAX_ANNOTATED_CHARACTERS)
    try:
        content = parse_json(text, path)
    except InputError as error:
        try:
            return [parse_json(text.partition("\n")[0], path)]
        except InputError:
            raise error from None
    return content if isinstance(content, list) else [content]


def write_json_lines(values: Iterable[Any], path: Path) -> None:
    # Half a surrogate pair, which JSON can hold and UTF-8 cannot, goes back to being its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for value in values:
            line = json.dumps(value, ensure_ascii=False)
            # Valid as they are, but many readers would end the line at these.
            for character in "\x85\u2028\u2029":
                line = line.replace(character, f"\\u{ord(character):04x}")
            file.write(line + "\n")


def present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def with_known_keys(record: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The record with the `known` keys in their usual spelling, whatever their case."""
    return {key.strip().lower() if key.strip().lower() in known else key: value for key, value in record.items()}


def field_of(record: dict[str, Any], key: str, kind: Any, default: Any = _REQUIRED) -> Any:
    value = record.get(key)
    if value is None and default is not _REQUIRED:
        return default
    if not isinstance(value, kind):
        actual = "nothing" if value is None else type(value).__name__
        raise InputError(f'"{key}" must be {getattr(kind, "__name__", kind)}, but is {actual}')
    return value


def items_of(record: dict[str, Any], key: str, kind: type) -> list[Any]:
    items = field_of(record, key, list, [])
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f'every item of "{key}" must be {kind.__name__}')
    return items
