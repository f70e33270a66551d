"""Which split a document belongs to: a folder in its id says so, as in `train/0017`."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path

from ..records import Document
from ..records.conversation import Conversation
from ..runtime.errors import InputError, Losses, log
from ..tokenization import unaccented


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


_NAMES = {
    **dict.fromkeys(("train", "training", "entrenamiento"), Split.TRAIN),
    **dict.fromkeys(
        ("dev", "devel", "development", "val", "valid", "validation", "validacion", "desarrollo"), Split.DEV
    ),
    **dict.fromkeys(("test", "testing", "prueba"), Split.TEST),
}


def split_of_file(path: Path) -> str | None:
    """The split that a file's name or folders spell out, as in `Disease_test.conll` or `Train/batch1/a.jsonl`."""
    return _split_in(path.with_suffix("").parts, loosely=True)


def splits_of(documents: Sequence[Document | Conversation]) -> list[str | None]:
    """Each document's split. A folder such as `lab_test` is a kind of text, unless a train folder stands beside it."""
    folders = [str(document.id).split("/")[:-1] for document in documents]
    loosely = any(_split_in(names, loosely=True) == "train" for names in folders)
    return [_split_in(names, loosely) for names in folders]


def id_in_split(document: Document | Conversation, split: str) -> str | int | None:
    return document.id if splits_of([document]) == [split] else f"{split}/{document.id}"


def _split_in(names: Sequence[str], loosely: bool) -> str | None:
    """The split of the first name that is only a split's name, such as `dev-set` or `test1`.

    With `loosely`, a name that merely contains a split's name, such as `Disease_test`, is the second choice.
    """
    named = [
        [word for word in re.findall("[a-z]+", unaccented(name).lower()) if word not in ("set", "data", "files")]
        for name in names
    ]
    whole = (words[0] for words in named if len(words) == 1)
    within = (word for words in named if loosely for word in reversed(words))
    return next((_NAMES[word].value for word in (*whole, *within) if word in _NAMES), None)


def check_split_names(names: Iterable[str]) -> None:
    if unknown := set(names) - {split.value for split in Split}:
        raise InputError(f"expected splits named train, dev or test, got {', '.join(sorted(unknown))}")


def split_to_score[Record: (Document, Conversation)](
    splits: dict[str, list[Record]], split: str | None, corpus: object
) -> list[Record]:
    """The split asked for, or else test, dev, or a corpus without splits."""
    name = Split(split).value if split else next((name for name in ("test", "dev") if name in splits), "train")
    if name not in splits:
        raise InputError(f"{corpus}: has no {name} split")
    if not any(item.entities if isinstance(item, Document) else item.record for item in splits[name]):
        raise InputError(f"{corpus}: there is no annotated entity to score against")
    has_splits = any(splits_of([item for items in splits.values() for item in items]))
    log.info("%s: scoring %s", corpus, f"the {name} split" if has_splits else "all of it, as it has no splits")
    return splits[name]


def group_by_split[Record: (Document, Conversation)](
    documents: Sequence[Record], losses: Losses
) -> dict[str, list[Record]]:
    """Documents outside every split are the train split, unless there already is one."""
    splits: dict[str, list[Record]] = {}
    without_split: list[Record] = []
    for document, split in zip(documents, splits_of(documents), strict=True):
        (splits.setdefault(split, []) if split else without_split).append(document)
    if without_split and splits.setdefault("train", without_split) is not without_split:
        losses["documents left out because they are in none of the train, dev and test folders"] += len(without_split)
    return splits
