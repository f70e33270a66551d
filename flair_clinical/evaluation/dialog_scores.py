"""Precision, recall and F1 of dialogs (Ren et al., Tables 2, 3 and 5)."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from ..records.conversation import STATES, UNNAMED, Conversation
from ..runtime.errors import InputError
from .scores import Counts, counts_frame
from .tables import Tabular

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass
class DialogScores(Tabular):
    """A mention is right if its turn, span, item and state are. A dialog is *updated* if two gold mentions of one item
    differ in state. At dialog level, `record` compares final states, and `labels` all the item-and-state pairs.
    """

    mentions: Counts = field(default_factory=Counts)
    updated_mentions: Counts = field(default_factory=Counts)
    mentions_by_state: dict[str, Counts] = field(default_factory=lambda: dict.fromkeys(STATES, Counts()))
    spans: Counts = field(default_factory=Counts)
    items: Counts = field(default_factory=Counts)
    record: Counts = field(default_factory=Counts)
    labels: Counts = field(default_factory=Counts)

    def rows(self) -> dict[str, Counts]:
        """The scores by name, less those of mentions if the gold dialogs have none."""
        mention_rows = {
            "mentions": self.mentions,
            "mentions in updated dialogs": self.updated_mentions,
            **{f"{state} mentions": counts for state, counts in self.mentions_by_state.items()},
            "spans alone": self.spans,
        }
        dialog_rows = {"dialog items": self.items, "dialog labels": self.labels, "dialog record": self.record}
        return {**mention_rows, **dialog_rows} if self.mentions.gold else dialog_rows

    def tables(self) -> dict[str, DataFrame]:
        return {"Dialogs": counts_frame("score", self.rows())}

    def to_dict(self) -> dict[str, Any]:
        return {name: counts.to_dict() for name, counts in self.rows().items()}


def score_dialogs(gold: Iterable[Conversation], predicted: Iterable[Conversation]) -> DialogScores:
    scores = DialogScores()
    for number, pair in enumerate(zip_longest(gold, predicted), start=1):
        if None in pair:
            raise InputError(
                f"dialog {number} is missing from the {'gold' if pair[0] is None else 'predicted'} dialogs"
            )
        if [turn.text for turn in pair[0].turns] != [turn.text for turn in pair[1].turns]:
            raise InputError(f"dialog {number} has different turns in the gold and the predicted dialogs")
        mentions = [_mentions(conversation) for conversation in pair]
        records = [{(entry.type, entry.state) for entry in conversation.record} for conversation in pair]
        labels = [
            record | {(found.type, found.state) for found in conversation.findings() if found.type != UNNAMED}
            for conversation, record in zip(pair, records, strict=True)
        ]
        scores.mentions += Counts.of(*mentions)
        if len(labels[0]) > len(records[0]):
            scores.updated_mentions += Counts.of(*mentions)
        for state in STATES:
            scores.mentions_by_state[state] += Counts.of(
                *([mention for mention in side if mention.state == state] for side in mentions)
            )
        scores.spans += Counts.of(*([(m.turn, m.start, m.end) for m in side] for side in mentions))
        scores.items += Counts.of(*([item for item, _ in record] for record in records))
        scores.record += Counts.of(*records)
        scores.labels += Counts.of(*labels)
    return scores


class _Mention(NamedTuple):
    turn: int
    start: int
    end: int
    item: str
    state: str | None


def _mentions(conversation: Conversation) -> list[_Mention]:
    turns = enumerate(conversation.turns)
    return [_Mention(index, e.start, e.end, e.type, e.state) for index, turn in turns for e in turn.entities]
