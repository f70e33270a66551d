"""Bytes to text, finding a folder's files, and writing that is all or nothing."""

import math
import os
import shutil
import tempfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeVar

from charset_normalizer import CharsetMatch, from_bytes

from ..errors import InputError, log

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK = 2**18
_Record = TypeVar("_Record")


def read_text(path: Path) -> str:
    """Decode a file, keeping its line endings and dropping a byte order mark."""
    return str(_reading(path.read_bytes(), path))


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """As `read_text`, for a file too large to hold. Its first lines that are not plain ASCII show its encoding."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_BLOCK) + file.readline(), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    # In UTF-16 a line may end in the middle of a character, and only the mark matters.
    encoding = _reading(sample[:2] if sample[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else sample, path).encoding
    try:
        with path.open(encoding="utf_8_sig" if encoding == "utf_8" else encoding, newline="") as text:
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{path}: is cut off, or mixes encodings; save it again as UTF-8") from None


def _reading(data: bytes, path: Path) -> CharsetMatch:
    # The library rates clinical shorthand as noise, and then prefers Windows-1252 for some valid UTF-8: so its ratings
    # are ignored, and the strictest encoding that fits is taken.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    reading = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    # A stray NUL comes from a database; many come from a binary file.
    if reading is None or str(reading).count("\0") > len(data) / 100:
        raise InputError(f"{path}: not text in UTF-8, Windows-1252 or UTF-16 with a byte order mark")
    return reading


def visible_files(folder: Path) -> list[Path]:
    """Every file below a folder, in name order, less hidden ones such as `.DS_Store` and `._report.txt`."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found, key=str)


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
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if target.exists() and target.is_dir() != draft.is_dir():
            raise InputError(
                f"{path}: exists and is {'a folder' if target.is_dir() else 'a file'}; name another output"
            )
        if target.is_dir():
            _overwrite_folder(target, draft, shown=path)
            return
        if target.exists():
            shutil.copymode(target, draft)
        if draft.is_file():
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(target)


@contextmanager
def writing(records: Iterable[_Record], path: Path, keep_partial: bool) -> Iterator[tuple[Iterable[_Record], Path]]:
    """As `replacing`, for records that are still being made. With `keep_partial`, a failure leaves `path.partial`."""
    failures: list[BaseException] = []
    has_begun = False

    def until_failure() -> Iterator[_Record]:
        # To the writer a failure looks like the end, so that it leaves a file that opens.
        nonlocal has_begun
        source = iter(records)
        while True:
            try:
                record = next(source)
            except StopIteration:
                return
            except BaseException as failure:
                failures.append(failure)
                return
            has_begun = True
            yield record

    with replacing(path) as draft:
        try:
            yield until_failure() if keep_partial else records, draft
            if failures:
                raise failures[0]
        except BaseException:
            if has_begun and draft.exists():
                partial = Path(f"{path}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                # What stopped the run may stop this too, and is the error to show.
                with suppress(OSError):
                    draft.replace(partial)
                    log.warning("%s holds the first results; see where it ends", partial)
            raise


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
