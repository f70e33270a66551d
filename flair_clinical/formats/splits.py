"""Which split a document belongs to: the first part of its id says so, as in `train/0017`."""

import re
from collections.abc import Iterable
from enum import Enum

from ..errors import Losses
from ..records import Document


class Split(str, Enum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


_NAMES = {
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), Split.DEV),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}


def split_named_by(name: str) -> str | None:
    """The split that a file or folder name spells out, as in `Train`, `dev-set` or `Disease_test`."""
    words = [word for word in re.split(r"[\W_]+", name.lower()) if word not in ("", "set", "data")]
    return _NAMES[words[-1]].value if words and words[-1] in _NAMES else None


def split_of(document: Document) -> str | None:
    folder, slash, _ = str(document.id).partition("/")
    # A folder called `lab_test` holds a kind of text, not a split.
    first_word = re.split(r"[\W_]+", folder.lower())[0]
    return split_named_by(folder) if slash and first_word in _NAMES else None


def group_by_split(documents: Iterable[Document], losses: Losses) -> dict[str, list[Document]]:
    """Documents outside every split are the train split, unless there already is one."""
    splits: dict[str, list[Document]] = {}
    loose: list[Document] = []
    for document in documents:
        split = split_of(document)
        (splits.setdefault(split, []) if split else loose).append(document)
    if loose and splits.setdefault("train", loose) is not loose:
        losses["documents left out because they are in none of the train, dev and test folders"] += len(loose)
    return splits
