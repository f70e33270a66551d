"""A conversation as a Flair data point."""

from collections.abc import Iterable
from typing import Any

import torch
from flair.data import DataPoint, Label

from ..formats.dialogs.jsonl import turn_from_json
from ..formats.json_values import errors_at
from ..records.conversation import Conversation, RecordEntry, Turn
from ..runtime.errors import InputError
from ..tokenization import Mention

LABEL_TYPE = "ner"


class _Point(DataPoint):
    """What Flair asks of every data point, for one with a `text`."""

    @property
    def embedding(self) -> torch.Tensor:
        return self.get_embedding()

    @property
    def start_position(self) -> int:
        return 0

    @property
    def end_position(self) -> int:
        return self.start_position + len(self.text)


class DialogSpan(_Point):
    """A mention or a window. Its identifier includes its turns, because Flair tells spans apart by identifier alone."""

    def __init__(self, turns: range, start: int = 0, text: str = "") -> None:
        super().__init__()
        self.turns, self._start, self._text = turns, start, text

    @property
    def text(self) -> str:
        return self._text

    @property
    def start_position(self) -> int:
        return self._start

    @property
    def unlabeled_identifier(self) -> str:
        return f"Turns[{self.turns.start}:{self.turns.stop}][{self.start_position}:{self.end_position}]"

    def __len__(self) -> int:
        return len(self.text)


class Dialog(_Point):
    """Turns, given as (speaker, text) pairs or as a `Conversation`. A label's value is `item:state`."""

    def __init__(self, turns: Conversation | Iterable[Turn | tuple[str, str]], id: str | int | None = None) -> None:
        super().__init__()
        self._layers = {LABEL_TYPE: as_conversation(turns, id)}
        # In distillation, the teachers' mentions with their probabilities. Training then uses these as its targets.
        self.guesses: list[Mention] | None = None

    @property
    def conversation(self) -> Conversation:
        """The turns with their mentions: those given, or after `predict`, those found."""
        return self._layers[LABEL_TYPE]

    @property
    def turns(self) -> list[Turn]:
        return self.conversation.turns

    @property
    def record(self) -> list[RecordEntry]:
        return self.conversation.record

    @property
    def text(self) -> str:
        return self.conversation.as_document().text

    @property
    def unlabeled_identifier(self) -> str:
        return f"Dialog[{len(self)} turns]"

    @property
    def labels(self) -> list[Label]:
        return self.get_labels()

    def annotation(self, label_type: str) -> Conversation:
        """The turns with the mentions under another label name, such as the one given to `predict`."""
        return self._layers.get(label_type) or self.conversation.blank()

    def has_label(self, typename: str) -> bool:
        return bool(self.get_labels(typename))

    def annotate(self, label_type: str, conversation: Conversation) -> None:
        self._layers[label_type] = conversation

    def get_labels(self, typename: str | None = None) -> list[Label]:
        labels = list(super().labels if typename is None else super().get_labels(typename))
        for conversation in (layer for name, layer in self._layers.items() if typename in (None, name)):
            for index, turn in enumerate(conversation.turns):
                for entity in turn.entities:
                    span = DialogSpan(range(index, index + 1), entity.start, entity.text)
                    labels.append(Label(span, f"{entity.type}:{entity.state}", entity.score or 1.0))
            for turns, pairs in conversation.windows or []:
                labels += [Label(DialogSpan(turns), f"{item}:{state}") for item, state in pairs]
        return labels

    def remove_labels(self, typename: str) -> None:
        super().remove_labels(typename)
        if typename in self._layers:
            self._layers[typename] = self._layers[typename].blank()

    def __len__(self) -> int:
        return len(self.turns)

    def __repr__(self) -> str:
        return self.unlabeled_identifier

    def _repr_html_(self) -> str:
        return self.conversation._repr_html_()


def as_conversation(turns: Any, dialog_id: str | int | None = None, name: object = None) -> Conversation:
    """Accept a `Dialog`, a `Conversation` or turns. An error calls the dialog by its id, or else by `name`."""
    if isinstance(turns, Dialog | Conversation):
        return turns.conversation if isinstance(turns, Dialog) else turns
    label = name if dialog_id is None else dialog_id
    place = "dialog" if label is None else f"dialog {label}"
    if isinstance(turns, str | dict) or not isinstance(turns, Iterable):
        raise InputError(f"{place}: expected a list of (speaker, text) pairs, got {type(turns).__name__}")
    conversation = Conversation([], dialog_id)
    for index, turn in enumerate(turns):
        with errors_at(f"{place}, turn {index}"):
            conversation.turns.append(turn if isinstance(turn, Turn) else turn_from_json(turn))
    return conversation
