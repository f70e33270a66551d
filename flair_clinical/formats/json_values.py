"""JSON in and out, with errors that name the place."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..records import Offsets
from ..records.limits import MAX_ANNOTATED_CHARACTERS, check_text_length
from ..runtime.errors import InputError
from .files import suffix_of
from .suffixes import JSON_LINES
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


def json_records(path: Path) -> Iterator[tuple[str, int, Any]]:
    """Each record's place, number and value: the lines of JSON Lines, or a `.json` file's items or one value."""
    if suffix_of(path) not in JSON_LINES and (items := _json_items(path)) is not None:
        yield from ((f"{path}, record {number}", number, item) for number, item in enumerate(items, start=1))
    else:
        yield from ((f"{path}, line {number}", number, value) for number, value in json_lines(path))


def _json_items(path: Path) -> list[Any] | None:
    """None if the file is JSON Lines under another name."""
    text = read_text(path, MAX_ANNOTATED_CHARACTERS)
    try:
        content = parse_json(text, path)
    except InputError as error:
        try:
            parse_json(text.partition("\n")[0], path)
        except InputError:
            raise error from None
        return None
    return content if isinstance(content, list) else [content]


def write_json_lines(values: Iterable[Any], path: Path) -> None:
    with _open_for_json(path) as file:
        file.writelines(f"{_one_line(value)}\n" for value in values)


def write_json_list(values: Iterable[Any], path: Path) -> None:
    """An item a line, written as it comes."""
    with _open_for_json(path) as file:
        file.write("[")
        file.writelines(f"{',' * bool(number)}\n{_one_line(value)}" for number, value in enumerate(values))
        file.write("\n]\n")


def _open_for_json(path: Path) -> TextIO:
    # Half a surrogate pair, which JSON can hold and UTF-8 cannot, goes back to being its JSON escape.
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")


def _one_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    # Valid as they are, but many readers would end the line at these.
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line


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


def text_of(record: dict[str, Any], key: str = "text") -> str:
    if key not in record:
        raise InputError("this is a dialog, not a text" if "turns" in record else 'there is no "text" key')
    text = field_of(record, key, str, "")
    check_text_length(text)
    return text


def checked_offsets(pair: Any, text: str, subject: str) -> Offsets:
    start, end = whole_pair(pair, subject)
    if not 0 <= start <= end <= len(text):
        raise InputError(f"{subject} at {start}-{end} does not lie within the text's {len(text)} characters")
    return start, end


def whole_pair(pair: Any, subject: str) -> Offsets:
    if not (isinstance(pair, list) and len(pair) == 2 and all(map(_is_whole, pair))):
        raise InputError(f"{subject} needs a start and an end, as whole numbers")
    return int(pair[0]), int(pair[1])


def _is_whole(number: Any) -> bool:
    """A data frame writes 3 as 3.0."""
    return type(number) is int or (type(number) is float and number.is_integer())
