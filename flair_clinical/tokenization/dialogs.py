"""Cut a conversation into windows: a run of the doctor's turns, and the run of others' turns that follows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..records import Document, Offsets
from ..records.conversation import UNKNOWN, Conversation, Turn
from ..runtime.errors import Losses
from .alignment import AnnotatedWindow, annotated_windows, one_layer_per_type
from .tokenizer import Tokenizer
from .windows import MAX_WINDOW_TOKENS, cut_windows

# The token that starts a turn. These signs are in every transformer's vocabulary, and are rare in dialogs.
_DOCTOR_MARK, _OTHER_MARK = "§", "»"


class Mention(NamedTuple):
    """A range of a dialog's tokens. `decided_by` is the index of a turn."""

    first: int
    stop: int
    item: str
    state: str
    score: float = 1.0
    decided_by: int | None = None


class TurnPart(NamedTuple):
    """A turn, or a part of a long one, as a range of the dialog's tokens. The first token marks who speaks."""

    first: int
    stop: int
    turn: int
    window: int
    is_doctor: bool


@dataclass
class DialogTokens:
    """A dialog's windows laid end to end. `offsets` are within each token's turn; `labels` are by window."""

    words: list[str] = field(default_factory=list)
    offsets: list[Offsets] = field(default_factory=list)
    turn_parts: list[TurnPart] = field(default_factory=list)
    windows: list[range] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    labels: list[set[tuple[str, str]]] = field(default_factory=list)

    def open_window(self) -> None:
        self.windows.append(range(len(self.words), len(self.words)))
        self.labels.append(set())

    def add(self, index: int, turn: Turn, tokens: list[Offsets], mentions: list[Mention]) -> None:
        first, is_doctor = len(self.words), turn.role == "doctor"
        self.words += [_DOCTOR_MARK if is_doctor else _OTHER_MARK, *[turn.text[start:end] for start, end in tokens]]
        self.offsets += [(0, 0), *tokens]
        self.turn_parts.append(TurnPart(first, len(self.words), index, len(self.windows) - 1, is_doctor))
        self.windows[-1] = range(self.windows[-1].start, len(self.words))
        for mention in mentions:
            self.mentions.append(mention._replace(first=first + 1 + mention.first, stop=first + 1 + mention.stop))
            self.labels[-1].add((mention.item, mention.state))


def dialog_tokens(conversation: Conversation, tokenizer: Tokenizer, losses: Losses) -> DialogTokens:
    """Tokenize a conversation and put every turn in a window. If it comes with windows, those are used."""
    dialog = DialogTokens()
    parts_by_turn = [list(_split_turn(turn, tokenizer, losses)) for turn in conversation.turns]
    if conversation.windows is not None:
        for indices, labels in conversation.windows:
            dialog.open_window()
            dialog.labels[-1].update(labels)
            for index in indices:
                for tokens, _ in parts_by_turn[index]:
                    dialog.add(index, conversation.turns[index], tokens, [])
        return dialog
    for index, turn in enumerate(conversation.turns):
        for tokens, mentions in parts_by_turn[index]:
            doctor_resumes = bool(dialog.turn_parts) and turn.role == "doctor" and not dialog.turn_parts[-1].is_doctor
            if doctor_resumes or not dialog.windows or len(dialog.windows[-1]) + len(tokens) > MAX_WINDOW_TOKENS:
                dialog.open_window()
            dialog.add(index, turn, tokens, mentions)
    return dialog


def _split_turn(turn: Turn, tokenizer: Tokenizer, losses: Losses) -> Iterator[tuple[list[Offsets], list[Mention]]]:
    """Yield the tokens and mentions of each part of a turn. An empty turn has one empty part."""
    if not turn.entities:
        tokens = tokenizer(turn.text)
        for part in cut_windows(turn.text, tokens) or [range(0)]:
            yield tokens[part.start : part.stop], []
        return
    # Each entity's type is replaced by its index, so that its item and state can be looked up from its span.
    numbered = [replace(entity, type=str(number)) for number, entity in enumerate(turn.entities)]
    parts = annotated_windows(Document(turn.text, numbered), tokenizer, losses)
    for tokens, spans in parts or [AnnotatedWindow([], [])]:
        entities = {(span.first, span.stop): turn.entities[int(span.type)] for span in reversed(spans)}
        kept = one_layer_per_type((span._replace(type="") for span in spans), losses) if spans else []
        mentions = []
        for span in kept:
            entity = entities[span.first, span.stop]
            mentions.append(
                Mention(span.first, span.stop, entity.type, entity.state or UNKNOWN, 1.0, entity.decided_by)
            )
        yield tokens, mentions
