"""ASCII names for types, attributes and relations, and the `visual.conf` that holds their real names as labels."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote

from ...records.limits import MAX_TEXT_CHARACTERS
from ...tokenization import unaccented
from ..text_files import read_text

LABELS_FILE = "visual.conf"
# In `annotation.conf`, hyphens alone draw a rule.
_ALLOWED = re.compile(r"(?!-+\Z)[a-zA-Z0-9_-]+")
_ENDS_IN_DIGEST = re.compile(r".+_[0-9a-f]{8}")
# BRAT would take these for a separator, a macro or a flag, or trim them; the last would pass for an escape.
_UNSAFE_IN_LABEL = re.compile(r"\||[^\S ]|[\x00-\x1f\ud800-\udfff]|<(?=.*>)|^[! ]| \Z|%(?=[0-9a-fA-F]{2})", re.DOTALL)
_DRAWING = ("SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken", "ARC_DEFAULT\tcolor:black")


@lru_cache(maxsize=4096)
def brat_name(name: str) -> str:
    """The name if BRAT allows it, or else its ASCII words and a digest, which is the same in every corpus."""
    if _ALLOWED.fullmatch(name):
        return name
    words = re.findall("[a-zA-Z0-9]+", unaccented(name)) or ["name"]
    return "_".join([*words, sha256(name.encode(errors="surrogatepass")).hexdigest()[:8]])


def write_labels(names: Iterable[str], folder: Path) -> None:
    """Write no file where no name changes, because it would hide a project's own in a folder above."""
    if labels := sorted(f"{brat_name(name)} | {_label(name)}" for name in names if brat_name(name) != name):
        lines = ["[labels]", *labels, "", "[drawing]", *_DRAWING]
        (folder / LABELS_FILE).write_bytes("".join(f"{line}\n" for line in lines).encode())


def may_be_changed(name: str) -> bool:
    return _ENDS_IN_DIGEST.fullmatch(name) is not None


def read_labels(path: Path) -> dict[str, str]:
    """Map BRAT names to real names. Labels that `brat_name` does not turn into the name are only for display."""
    real_names = {}
    for line in read_text(path, MAX_TEXT_CHARACTERS).splitlines() if path.is_file() else ():
        name, *labels = map(str.strip, line.split("|"))
        for label in labels:
            with suppress(UnicodeDecodeError):
                if brat_name(real_name := unquote(label, errors="surrogatepass")) == name:
                    real_names[name] = real_name
    return real_names


def _label(name: str) -> str:
    return _UNSAFE_IN_LABEL.sub(lambda match: quote(match[0], safe="", errors="surrogatepass"), name)
