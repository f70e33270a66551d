"""File names that every system can hold, made from ids and types."""

import ntpath
import re

_LONGEST_NAME_BYTES = 200
# A leading dot would hide the file, and Windows drops a trailing dot or space.
_UNSAFE = re.compile(r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]\Z')


def portable_name(wanted: str) -> str:
    """A visible path inside a folder, with `/` between its parts."""
    short = wanted.encode(errors="replace")[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    parts = (_UNSAFE.sub("_", part) or "_" for part in short.split("/"))
    return "/".join(f"_{part}" if ntpath.isreserved(part) else part for part in parts)


def claim_name(wanted: str, taken: set[str]) -> str:
    """A portable name that is distinct even where letter case is ignored. It is added to `taken`."""
    name = portable_name(wanted)
    while name.lower() in taken:
        name = f"{name}-{len(taken) + 1}"
    taken.add(name.lower())
    return name
