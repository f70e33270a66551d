"""The hidden folder beside an output in which it is drafted. It holds patients' text, so none is left for long."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_LOCK = ".lock"
# On Windows a file keeps the permissions of the folder that it was made in, and 0o700 would shut out colleagues.
_MODE = 0o777 if os.name == "nt" else 0o700


@contextmanager
def scratch_folder(target: Path) -> Iterator[Path]:
    """A new folder for drafting `target`. Folders left by killed runs, which are no longer locked, are removed."""
    prefix = f".{target.name[:50]}."
    for leftover in target.parent.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * 8}.scratch"):
        # The run is still going, or was another user's.
        with suppress(OSError):
            with FileLock(leftover / _LOCK, timeout=0):
                pass
            shutil.rmtree(leftover)
    folder = target.with_name(f"{prefix}{secrets.token_hex(4)}.scratch")
    folder.mkdir(_MODE)
    try:
        with FileLock(folder / _LOCK):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
