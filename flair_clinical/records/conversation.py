"""Plain records of a dialog. An entity's offsets count code points of its own turn's text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .document import Document, Entity
from .limits import check_dialog_size
from .notebook import ShownInNotebooks
from .speakers import role_of

POSITIVE, NEGATIVE, UNKNOWN = STATES = ("positive", "negative", "unknown")
# The item of a mention that was not normalised, as CHIP-MDCFNPC calls it. It stays out of the record.
UNNAMED = "undefined"


@dataclass(slots=True)
class Turn:
    """`speaker` is as the source has it. Each entity's `type` is its item, and it has a `state`."""

    speaker: str
    text: str
    entities: list[Entity] = field(default_factory=list)

    @property
    def role(self) -> str:
        """`doctor`, `patient` or `other`."""
        return role_of(self.speaker)


class WindowLabels(NamedTuple):
    """The (item, state) pairs of a range of turns, where their spans are not known."""

    turns: range
    labels: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class RecordEntry:
    """An item, its final state, and the indices of the turns that give it that state.

    Among them is the turn that the state was `decided_by`, such as the answer to a question, where that is known.
    """

    type: str
    state: str
    turns: tuple[int, ...] = ()
    decided_by: int | None = None


@dataclass(slots=True)
class Conversation(ShownInNotebooks):
    """Turns with their mentions, or with `windows` in place of those. `stated_record` is one that a file gave."""

    turns: list[Turn]
    id: str | int | None = None
    windows: list[WindowLabels] | None = None
    stated_record: list[RecordEntry] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_dialog_size([turn.text for turn in self.turns], None if self.id is None else f"dialog {self.id}")

    def findings(self) -> Iterator[RecordEntry]:
        """Every mention or window label, in order."""
        for index, turn in enumerate(self.turns):
            for entity in turn.entities:
                yield RecordEntry(entity.type, entity.state or UNKNOWN, (index,), entity.decided_by)
        for turns, labels in self.windows or []:
            for item, state in labels:
                yield RecordEntry(item, state, tuple(turns))

    @property
    def record(self) -> list[RecordEntry]:
        """Each item once. Positive and negative findings vote, the later wins a tie, and unknown counts only alone."""
        if self.stated_record is not None:
            return self.stated_record
        by_item = defaultdict(list)
        for finding in self.findings():
            by_item[finding.type].append(finding)
        by_item.pop(UNNAMED, None)
        record = []
        for item, findings in by_item.items():
            votes = [finding.state for finding in reversed(findings) if finding.state != UNKNOWN]
            state = max(dict.fromkeys(votes), key=votes.count, default=UNKNOWN)
            agreeing = [finding for finding in findings if finding.state == state]
            deciding = [finding.decided_by for finding in agreeing if finding.decided_by is not None]
            turns = {turn for finding in agreeing for turn in finding.turns}.union(deciding)
            record.append(RecordEntry(item, state, tuple(sorted(turns)), next(iter(deciding), None)))
        return record

    def deciding_turn(self, entry: RecordEntry) -> Turn | None:
        """The turn that decided an entry's state, if that is known."""
        index = entry.decided_by
        return self.turns[index] if index is not None and 0 <= index < len(self.turns) else None

    def blank(self) -> Conversation:
        """A copy with nothing but its id, its turns' texts, and where its windows lie."""
        windows = None if self.windows is None else [WindowLabels(turns, ()) for turns, _ in self.windows]
        return Conversation([Turn(turn.speaker, turn.text) for turn in self.turns], self.id, windows)

    def as_document(self) -> Document:
        """A transcript with a line for each turn, and each mention's state as its `State` attribute."""
        lines, entities, start = [], [], 0
        for turn in self.turns:
            for entity in turn.entities:
                moved = entity.shifted(start + len(turn.speaker) + 2)
                attributes = (f"State={entity.state}", *entity.attributes)
                entities.append(replace(moved, attributes=attributes, state=None, decided_by=None))
            lines.append(f"{turn.speaker}: {turn.text}\n")
            start += len(lines[-1])
        return Document("".join(lines), entities, id=self.id, metadata=self.metadata)


class AttendedToken(NamedTuple):
    turn: int
    start: int
    end: int
    weight: float


class Attention(NamedTuple):
    """What a model attended to for one label in one `window`: each window's tokens, and each window's share."""

    item: str
    state: str
    window: int
    tokens: list[list[AttendedToken]]
    window_weights: list[float]

    @property
    def later_window(self) -> int | None:
        """The later window with the most attention."""
        later = range(self.window + 1, len(self.window_weights))
        return max(later, key=self.window_weights.__getitem__, default=None)


@dataclass(frozen=True, slots=True)
class Explanation(ShownInNotebooks):
    """A tagged conversation, and the attention behind the entries of its record."""

    conversation: Conversation
    attention: list[Attention]
