"""Bytes to text, finding a folder's files, and writing that is all or nothing."""

import codecs
import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeVar

import chardet
from more_itertools import peekable

from ..errors import InputError, log, until_failure
from ..limits import MAX_TEXT_CHARACTERS, check_limit

# With any further candidate the library misreads some Spanish in Windows-1252: RIÑÓN is also valid GBK.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 2**14
# Bytes that do not decode become a character that no bytes decode to, so that their line can be named.
_UNREADABLE = "\udcff"
codecs.register_error(__name__, lambda error: (_UNREADABLE, error.end))
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_Record = TypeVar("_Record")


class TextFile:
    """Text with its line endings kept and a byte order mark dropped. `also` names further encodings to consider."""

    def __init__(self, path: Path, also: tuple[str, ...] = ()) -> None:
        self.path = path
        with path.open("rb") as file:
            # Plain ASCII says nothing about an encoding, and may go on for a million rows.
            blocks = iter(lambda: file.read(_BLOCK), b"")
            sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"") + file.read(_BLOCK)
        encodings = _ENCODINGS + also
        found = chardet.detect(sample, include_encodings=encodings, compat_names=False, no_match_encoding="utf-8")
        if found["encoding"] is None:
            raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
        self._encoding = found["encoding"]

    def read(self, limit: int | None = None) -> str:
        with self._open() as file:
            return self._checked(file.read(-1 if limit is None else limit + 1), limit, None)

    def lines(self, limit: int = MAX_TEXT_CHARACTERS) -> Iterator[str]:
        with self._open() as file:
            for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), start=1):
                yield self._checked(line, limit, number) if len(line) > limit or _UNREADABLE in line else line

    def _open(self) -> TextIO:
        return self.path.open(encoding=self._encoding, errors=__name__, newline="")

    def _checked(self, text: str, limit: int | None, line: int | None) -> str:
        if limit is not None:
            check_limit(len(text), limit, "characters", f"{self.path}, line {line}" if line else self.path)
        if _UNREADABLE in text:
            line = line or text.count("\n", 0, text.index(_UNREADABLE)) + 1
            problem = "is cut off, or in another encoding than the lines before; save the file as UTF-8"
            raise InputError(f"{self.path}, line {line}: {problem}")
        return text


def read_text(path: Path, limit: int | None = None, also: tuple[str, ...] = ()) -> str:
    """A whole file, which is refused if it has more than `limit` characters."""
    if limit is not None:
        # No character takes more than four bytes, so a huge file is refused unread.
        check_limit(path.stat().st_size // 4, limit, "characters", path)
    return TextFile(path, also).read(limit)


def line_count(path: Path) -> int:
    """A quick estimate, for a progress bar."""
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(_BLOCK), b""))


def visible_files(folder: Path) -> list[Path]:
    """Every file below a folder, in name order, less hidden ones such as `.DS_Store` and `._report.txt`."""

    def refuse(error: OSError) -> None:
        raise error

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        # A link to a folder above would repeat every file.
        inner = (Path(parent, name) for name in folders if not name.startswith("."))
        folders[:] = [each.name for each in inner if not (each.is_symlink() and is_within(Path(parent), each))]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found, key=str)


def is_within(path: Path, other: Path) -> bool:
    """Whether `path` is `other` or lies in it, however either is spelled or linked."""
    path = Path(os.path.realpath(path))
    return other.exists() and any(each.exists() and each.samefile(other) for each in (path, *path.parents))


def files_at(path: Path) -> list[Path]:
    """A folder's visible files, or the one file that `path` names."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    # What a failed run left would repeat the records of a later one.
    return [file for file in visible_files(path) if file.suffix != ".partial"] if path.is_dir() else [path]


def suffix_of(path: Path) -> str:
    """The extension that decides a file's format; that of `out.JSONL.partial` is `.jsonl`."""
    return Path(path.name.removesuffix(".partial")).suffix.lower()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or a folder, which takes the place of `path` only if the block succeeds.

    An existing folder is replaced only when all its files are written anew, and its BRAT annotations unchanged.
    """
    with _drafting(path) as draft:
        yield draft
        _put_in_place(draft, path)


@contextmanager
def writing(records: Iterable[_Record], path: Path, keep_partial: bool) -> Iterator[tuple[Iterable[_Record], Path]]:
    """As `replacing`, for records that are still being made. With `keep_partial`, a failure leaves `path.partial`."""
    # A failure before the first record leaves nothing to keep.
    waiting = peekable(records)
    keep_partial = keep_partial and bool(waiting)
    with _drafting(path) as draft:
        try:
            # The writer has to come to its end, to leave a file that opens.
            with until_failure(waiting, BaseException) as guarded:
                yield guarded if keep_partial else waiting, draft
            _put_in_place(draft, path)
        except BaseException:
            if keep_partial and draft.exists():
                partial = partial_of(path)
                shutil.rmtree(partial, ignore_errors=True)
                # What stopped the run may stop this too, and is the error to show.
                with suppress(OSError):
                    draft.replace(partial)
                    log.warning("%s holds the first results; see where it ends", partial)
            raise


def partial_of(path: Path) -> Path:
    return Path(f"{path}.partial")


def check_replaceable(path: Path, by_folder: bool) -> None:
    if path.exists() and not (path.is_dir() if by_folder else path.is_file()):
        kind = "a folder" if path.is_dir() else "a file" if path.is_file() else "a device or a pipe"
        raise InputError(f"{path}: exists and is {kind}; name another output")


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name[:50]}.") as scratch:
            # Writers go by the extension, and a link's target may have another.
            yield Path(scratch, path.name if path.suffix else target.name)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        # A failed write names no file, or the scratch one.
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from None


def _put_in_place(draft: Path, path: Path) -> None:
    check_replaceable(path, draft.is_dir())
    target = path.resolve()
    if target.is_dir():
        _overwrite_folder(target, draft, shown=path)
        return
    if draft.is_file():
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


def _overwrite_folder(target: Path, draft: Path, shown: Path) -> None:
    for old in target.rglob("*"):
        name = old.relative_to(target)
        if not old.is_dir() and not (draft / name).exists():
            raise InputError(f"{shown}: already holds other files, such as {name}; name a new or empty folder")
        if old.suffix in (".ann", ".conf") and old.read_bytes() != (draft / name).read_bytes():
            raise InputError(f"{shown}: {name} holds other annotations or settings, perhaps yours; name a new folder")
    shutil.copymode(target, draft)
    earlier = target.replace(draft.with_name(f"{draft.name}.earlier"))
    try:
        draft.replace(target)
    except BaseException:
        earlier.replace(target)
        raise
