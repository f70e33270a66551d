"""Precision, recall and F1 of dialogs (Ren et al., Tables 2, 3 and 5)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from ..records.conversation import STATES, UNNAMED, Conversation, RecordEntry
from ..runtime.errors import InputError
from .scores import Counts, counts_frame
from .tables import Tabular

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass
class DialogScores(Tabular):
    """A mention is right if its turn, span, item and state are. A dialog is *updated* if two gold mentions of one item
    differ in state. At dialog level, `record` compares final states, and `labels` all the item-and-state pairs.

    A gold mention is *changed* if a later window gives its item another final state, or holds its deciding turn.
    `changed_mentions` compares what was found at those spans, and `changed_record` the final states of those items.
    `deciding_turns` compares the record's entries with their turns, where the gold ones have any.
    """

    mentions: Counts = field(default_factory=Counts)
    updated_mentions: Counts = field(default_factory=Counts)
    mentions_by_state: dict[str, Counts] = field(default_factory=lambda: dict.fromkeys(STATES, Counts()))
    spans: Counts = field(default_factory=Counts)
    items: Counts = field(default_factory=Counts)
    record: Counts = field(default_factory=Counts)
    labels: Counts = field(default_factory=Counts)
    changed_mentions: Counts = field(default_factory=Counts)
    changed_record: Counts = field(default_factory=Counts)
    deciding_turns: Counts = field(default_factory=Counts)

    def rows(self) -> dict[str, Counts]:
        """The scores by name, less those of mentions if the gold dialogs have none."""
        mention_rows = {
            "mentions": self.mentions,
            "mentions in updated dialogs": self.updated_mentions,
            "changed mentions": self.changed_mentions,
            **{f"{state} mentions": counts for state, counts in self.mentions_by_state.items()},
            "spans alone": self.spans,
        }
        dialog_rows = {"dialog items": self.items, "dialog labels": self.labels, "dialog record": self.record}
        dialog_rows["changed record"] = self.changed_record
        if self.deciding_turns.gold:
            dialog_rows["deciding turns"] = self.deciding_turns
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
        scores.spans += Counts.of(*([mention.place for mention in side] for side in mentions))
        scores.items += Counts.of(*([item for item, _ in record] for record in records))
        scores.record += Counts.of(*records)
        scores.labels += Counts.of(*labels)
        _add_changed(scores, pair[0], mentions, records)
        decided = {entry.type for entry in pair[0].record if entry.decided_by is not None}
        scores.deciding_turns += Counts.of(
            *([(e.type, e.state, e.decided_by) for e in side.record if e.type in decided] for side in pair)
        )
    return scores


def _add_changed(
    scores: DialogScores, gold: Conversation, mentions: list[list[_Mention]], records: list[set[tuple[str, str]]]
) -> None:
    changed = {(finding.turns[0], finding.type, finding.state) for finding in _changed_findings(gold)}
    spans = {mention.place for mention in mentions[0] if (mention.turn, mention.item, mention.state) in changed}
    items = {item for _, item, _ in changed}
    scores.changed_mentions += Counts.of(*([m for m in side if m.place in spans] for side in mentions))
    scores.changed_record += Counts.of(*([(item, state) for item, state in side if item in items] for side in records))


def _changed_findings(gold: Conversation) -> Iterator[RecordEntry]:
    roles = [turn.role for turn in gold.turns]
    windows = list(accumulate((before != role == "doctor" for before, role in pairwise(roles)), initial=0))
    final = {entry.type: entry.state for entry in gold.record}
    findings = [(finding, windows[finding.turns[-1]]) for finding in gold.findings() if finding.type in final]
    last_windows = {finding.type: window for finding, window in findings if finding.state == final[finding.type]}
    for finding, window in findings:
        is_overruled = finding.state != final[finding.type] and last_windows.get(finding.type, 0) > window
        if is_overruled or (finding.decided_by is not None and windows[finding.decided_by] > window):
            yield finding


class _Mention(NamedTuple):
    turn: int
    start: int
    end: int
    item: str
    state: str | None

    @property
    def place(self) -> tuple[int, int, int]:
        return self.turn, self.start, self.end


def _mentions(conversation: Conversation) -> list[_Mention]:
    turns = enumerate(conversation.turns)
    return [_Mention(index, e.start, e.end, e.type, e.state) for index, turn in turns for e in turn.entities]
