"""Flair corpora of dialogs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

from ..evaluation.words import plain_tokens
from ..formats import check_split_names, read_dialog_splits
from ..records.conversation import Conversation
from ..runtime.errors import InputError, Losses
from .base import SplitCorpus
from .dialog import Dialog


class DialogCorpus(SplitCorpus[Dialog]):
    """Conversations by split, or the path of any that `read_dialogs` reads. `conversations` keeps the records.

    A train dialog that dev or test repeats is left out.
    """

    def __init__(self, source: str | Path | Mapping[str, Iterable[Conversation]], name: str = "corpus") -> None:
        name = str(source) if isinstance(source, str | Path) else name
        splits = read_dialog_splits(source) if isinstance(source, str | Path) else source
        check_split_names(splits)
        self.conversations = {split: list(conversations) for split, conversations in splits.items()}
        held_out = {turn_texts(dialog) for split in ("dev", "test") for dialog in self.conversations.get(split, [])}
        train = self.conversations.get("train", [])
        self.conversations["train"] = [dialog for dialog in train if turn_texts(dialog) not in held_out]
        repeats = len(train) - len(self.conversations["train"])
        self.losses = Losses({"train dialogs left out because dev or test repeats them": repeats} if repeats else {})
        self.losses.report(name)
        if not any(self.conversations.values()):
            raise InputError(f"{name}: holds no dialog")
        super().__init__({split: list(map(Dialog, dialogs)) for split, dialogs in self.conversations.items()}, name)

    @property
    def items(self) -> list[str]:
        """The items in the train split, in name order."""
        return sorted({finding.type for dialog in self.conversations["train"] for finding in dialog.findings()})

    @property
    def has_spans(self) -> bool:
        return any(turn.entities for dialog in self.conversations["train"] for turn in dialog.turns)

    @staticmethod
    def _obtain_statistics_for(sentences: Any, name: str, tag_type: str | None) -> dict[str, Any]:
        """Flair's own reads the tokens of sentences. Here a document is a dialog, and a class is `item:state`."""
        if not (dialogs := list(sentences or [])):
            return {}
        labels = Counter(label.value for dialog in dialogs for label in dialog.get_labels(tag_type))
        sizes = [sum(len(plain_tokens(turn.text)) for turn in dialog.turns) for dialog in dialogs]
        tokens = {"total": sum(sizes), "min": min(sizes), "max": max(sizes), "avg": sum(sizes) / len(sizes)}
        return {
            "dataset": name,
            "total_number_of_documents": len(dialogs),
            "number_of_documents_per_class": dict(labels),
            "number_of_tokens_per_tag": {},
            "number_of_tokens": tokens,
        }


class CmddCorpus(DialogCorpus):
    """CMDD (Lin et al., 2019). Without a test folder, its dev folder is the test split and a tenth of train is dev."""

    def __init__(self, path: str | Path) -> None:
        splits = read_dialog_splits(path)
        if splits.keys() == {"train", "dev"}:
            test = {turn_texts(dialog) for dialog in splits["dev"]}
            dev = [dialog for dialog in splits["train"] if tenth_of(dialog) == 0 and turn_texts(dialog) not in test]
            dev_ids = set(map(id, dev))
            train = [dialog for dialog in splits["train"] if id(dialog) not in dev_ids]
            splits = {"train": train, "dev": dev, "test": splits["dev"]}
        super().__init__(splits, str(path))


class MdcfnpcCorpus(DialogCorpus):
    """CHIP-MDCFNPC (CHIP 2021), with its four states folded to three."""


class MieCorpus(DialogCorpus):
    """MIE (Zhang et al., 2020): window labels and no spans. Without a train file, its dev file is the train split."""

    def __init__(self, path: str | Path) -> None:
        splits = read_dialog_splits(path)
        if "train" not in splits and "dev" in splits:
            splits["train"] = splits.pop("dev")
        super().__init__(splits, str(path))


def turn_texts(conversation: Conversation) -> tuple[str, ...]:
    return tuple(turn.text for turn in conversation.turns)


def tenth_of(conversation: Conversation) -> int:
    """From 0 to 9, by a hash of the text, so that a repeated dialog falls on one side of a split."""
    return crc32("\n".join(turn_texts(conversation)).encode(errors="replace")) % 10
