"""Which split a document belongs to: the first part of its id says so, as in `train/0017`."""

import re
from collections.abc import Iterable
from enum import Enum
from typing import TypeVar

from ..conversations import Conversation
from ..errors import InputError, Losses, log
from ..records import Document

_Record = TypeVar("_Record", Document, Conversation)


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


def split_of(document: Document | Conversation) -> str | None:
    folder, slash, _ = str(document.id).partition("/")
    # A folder called `lab_test` holds a kind of text, not a split.
    first_word = re.split(r"[\W_]+", folder.lower())[0]
    return split_named_by(folder) if slash and first_word in _NAMES else None


def id_in_split(document: Document | Conversation, split: str) -> str | int | None:
    return document.id if split_of(document) == split else f"{split}/{document.id}"


def check_split_names(names: Iterable[str]) -> None:
    if unknown := set(names) - {split.value for split in Split}:
        raise InputError(f"expected splits named train, dev or test, got {', '.join(sorted(unknown))}")


def split_to_score(splits: dict[str, list[_Record]], split: str | None, corpus: object) -> list[_Record]:
    """The split asked for, or else test, dev, or a corpus without splits."""
    name = Split(split).value if split else next((name for name in ("test", "dev") if name in splits), "train")
    if name not in splits:
        raise InputError(f"{corpus}: has no {name} split")
    if not any(item.entities if isinstance(item, Document) else item.record for item in splits[name]):
        raise InputError(f"{corpus}: there is no annotated entity to score against")
    if split_of(splits[name][0]):
        log.info("%s: scoring the %s split", corpus, name)
    return splits[name]


def group_by_split(documents: Iterable[_Record], losses: Losses) -> dict[str, list[_Record]]:
    """Documents outside every split are the train split, unless there already is one."""
    splits: dict[str, list[_Record]] = {}
    loose: list[_Record] = []
    for document in documents:
        split = split_of(document)
        (splits.setdefault(split, []) if split else loose).append(document)
    if loose and splits.setdefault("train", loose) is not loose:
        losses["documents left out because they are in none of the train, dev and test folders"] += len(loose)
    return splits
