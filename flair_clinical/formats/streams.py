"""Records that are read as they are needed."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from more_itertools import peekable

from .files import files_at, suffix_of
from .suffixes import JSON_LINES
from .text_files import line_count


class Stream[Record](Iterator[Record]):
    """The first record is read at once, so that a wrong path or format is refused before a model is loaded."""

    def __init__(self, records: Iterable[Record], path: Path) -> None:
        self._records, self._path = peekable(records), path
        self._records.peek(None)

    def __next__(self) -> Record:
        return next(self._records)

    def __length_hint__(self) -> int:
        return self._estimated_size

    @cached_property
    def _estimated_size(self) -> int:
        files = files_at(self._path)
        lines = sum(line_count(file) for file in files if suffix_of(file) in JSON_LINES)
        return lines or sum(suffix_of(file) in (".txt", ".json") for file in files)
