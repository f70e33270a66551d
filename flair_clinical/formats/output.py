"""Writing that is all or nothing."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from more_itertools import peekable

from ..runtime.errors import InputError, log, until_failure
from ..runtime.signals import stopping_between
from .scratch import scratch_folder

_OUT_OF_SPACE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or a folder, which takes the place of `path` only if the block succeeds.

    An existing folder is replaced only when all its files are written anew, and its BRAT annotations unchanged.
    """
    with _drafting(path) as draft:
        yield draft
        _put_in_place(draft, path)


@contextmanager
def writing[Record](
    records: Iterable[Record], path: Path, keep_partial: bool
) -> Iterator[tuple[Iterable[Record], Path]]:
    """As `replacing`, for records that are still being made. With `keep_partial`, a failure leaves `path.partial`."""
    pending = peekable(records)
    with _drafting(path) as draft:
        # A failure before the first record leaves nothing to keep.
        keep_partial = keep_partial and bool(pending)
        try:
            if keep_partial:
                # A failure only ends the records, so that the writer can finish a valid file.
                with stopping_between(pending) as stoppable, until_failure(stoppable, BaseException) as guarded:
                    yield guarded, draft
            else:
                yield pending, draft
            _put_in_place(draft, path)
        except BaseException:
            if keep_partial and draft.exists():
                # Keeping the draft may fail for the same reason as the run. The run's error is the one to show.
                with suppress(OSError):
                    log.warning(
                        "%s holds the first results; see where it ends", draft.replace(_place_for_partial(path))
                    )
            raise


def partial_of(path: Path) -> Path:
    return Path(f"{path}.partial")


def _place_for_partial(path: Path) -> Path:
    """An earlier folder is never replaced, because somebody may have annotated in it since."""
    names = chain([path], (Path(f"{path}-{number}") for number in count(2)))
    return next(partial for partial in map(partial_of, names) if not partial.is_dir())


def check_place(path: Path) -> None:
    """Refuse, before any work is done, a path that could not be created, or that should not be replaced."""
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise InputError(f"{path}: is a link that leads back to itself")
    nearest = next((folder for folder in target.parents if folder.exists()), target)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest}: not a folder that can be written to")
    for existing in (target, *target.rglob("*")) if target.exists() else ():
        _check_unprotected(existing, path / existing.relative_to(target))


def _check_unprotected(existing: Path, shown: Path) -> None:
    # The mode bits are checked too, because `os.access` lets root write anything.
    if existing.exists() and not (os.access(existing, os.W_OK) and existing.stat().st_mode & stat.S_IWUSR):
        raise InputError(f"{shown}: is read-only; name another output")
    if not existing.is_file():
        return
    try:
        existing.open("rb+").close()
    except PermissionError:
        raise InputError(f"{shown}: is open in another program, such as Excel; close it there") from None
    # Only Windows locks an open file. Elsewhere, Excel and LibreOffice leave a mark beside it.
    for mark in (f"~${existing.name}", f".~lock.{existing.name}#") if os.name != "nt" else ():
        if existing.with_name(mark).exists():
            raise InputError(f"{shown}: is open in a spreadsheet; close it there, or if it is not, delete {mark}")


def check_replaceable(path: Path, by_folder: bool) -> None:
    if path.exists() and not (path.is_dir() if by_folder else path.is_file()):
        kind = "a folder" if path.is_dir() else "a file" if path.is_file() else "a device or a pipe"
        raise InputError(f"{path}: exists and is {kind}; name another output")


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    check_place(path)
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with scratch_folder(target) as scratch:
            # Writers go by the extension, and a link's target may have another.
            yield scratch / (path.name if path.suffix else target.name)
    except OSError as error:
        if error.errno not in _OUT_OF_SPACE_ERRORS:
            raise
        # A failed write names no file, or the scratch one.
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from None


def _put_in_place(draft: Path, path: Path) -> None:
    check_replaceable(path, draft.is_dir())
    check_place(path)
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
