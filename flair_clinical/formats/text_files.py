"""Bytes to text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from ..records.limits import MAX_TEXT_CHARACTERS, check_limit
from ..runtime.errors import InputError

# With any further candidate the library misreads some Spanish in Windows-1252: RIÑÓN is also valid GBK.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_ADVICE = "save the file as UTF-8, or if it is a table, name its encoding with --encoding"
_BLOCK_BYTES = 2**14
# Undecodable bytes are replaced by this character, which valid text never has, so that an error can name their line.
_UNREADABLE = "\udcff"
codecs.register_error(__name__, lambda error: (_UNREADABLE, error.end))


class TextFile:
    """Text with its line endings kept and a byte order mark dropped.

    Unless `encoding` names it, the encoding is recognised among the usual ones and those in `also`.
    """

    def __init__(self, path: Path, also: tuple[str, ...] = (), encoding: str | None = None) -> None:
        self.path, self._is_named = path, encoding is not None
        self._encoding = _recognised(path, _ENCODINGS + also) if encoding is None else _known(encoding)

    def read(self, limit: int | None = None) -> str:
        with self._open() as file:
            return self._checked(file.read(-1 if limit is None else limit + 1), limit, None)

    def lines(self, limit: int = MAX_TEXT_CHARACTERS) -> Iterator[str]:
        with self._open() as file:
            for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), start=1):
                yield self._checked(line, limit, number) if len(line) > limit or _UNREADABLE in line else line

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self._encoding, errors=__name__, newline="") as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                yield file
        except UnicodeError:
            raise InputError(f"{self.path}: not text in {self._encoding}; {_ADVICE}") from None

    def _checked(self, text: str, limit: int | None, line: int | None) -> str:
        if limit is not None:
            check_limit(len(text), limit, "characters", f"{self.path}, line {line}" if line else self.path)
        if _UNREADABLE in text:
            line = line or text.count("\n", 0, text.index(_UNREADABLE)) + 1
            expected = self._encoding if self._is_named else "the lines before"
            raise InputError(f"{self.path}, line {line}: is cut off, or in another encoding than {expected}; {_ADVICE}")
        return text


def _recognised(path: Path, encodings: tuple[str, ...]) -> str:
    with path.open("rb") as file:
        # Plain ASCII says nothing about an encoding, and may go on for a million rows.
        blocks = iter(lambda: file.read(_BLOCK_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"") + file.read(
            _BLOCK_BYTES
        )
    found = chardet.detect(sample, include_encodings=encodings, compat_names=False, no_match_encoding="utf-8")
    if found["encoding"] is None:
        raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252; {_ADVICE}")
    return found["encoding"]


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError, ValueError:
        raise InputError(f"unknown encoding {encoding!r}; give one such as utf-8, cp850 or mac-roman") from None
    return encoding


def read_text(path: Path, limit: int | None = None, also: tuple[str, ...] = (), encoding: str | None = None) -> str:
    """A whole file, which is refused if it has more than `limit` characters."""
    if limit is not None:
        # No character takes more than four bytes, so a huge file is refused unread.
        check_limit(path.stat().st_size // 4, limit, "characters", path)
    return TextFile(path, also, encoding).read(limit)


def line_count(path: Path) -> int:
    """A quick estimate, for a progress bar."""
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(_BLOCK_BYTES), b""))
