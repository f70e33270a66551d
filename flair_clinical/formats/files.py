"""Find a folder's files."""

import os
from pathlib import Path

from ..runtime.errors import InputError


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
