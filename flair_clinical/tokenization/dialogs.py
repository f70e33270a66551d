"""Cut a conversation into windows: a run of the doctor's turns, and the run of others' turns that follows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..records import Document, Offsets
from ..records.conversation import UNKNOWN, Conversation, Turn
from ..runtime.errors import Losses
from .alignment import AnnotatedWindow, annotated_windows, one_layer_per_type
from .tokenizer import Tokenizer
from .windows import MAX_WINDOW_TOKENS

# Signs that any transformer's vocabulary has, and that turns rarely do.
_DOCTOR_MARK, _OTHER_MARK = "§", "»"


class Mention(NamedTuple):
    """A range of a dialog's tokens."""

    first: int
    stop: int
    item: str
    state: str
    score: float = 1.0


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
    pieces: list[TurnPart] = field(default_factory=list)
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
        self.pieces.append(TurnPart(first, len(self.words), index, len(self.windows) - 1, is_doctor))
        self.windows[-1] = range(self.windows[-1].start, len(self.words))
        for mention in mentions:
            self.mentions.append(mention._replace(first=first + 1 + mention.first, stop=first + 1 + mention.stop))
            self.labels[-1].add((mention.item, mention.state))


def dialog_tokens(conversation: Conversation, tokenizer: Tokenizer, losses: Losses) -> DialogTokens:
    """Every turn is in a window, whoever starts and whoever joins in. A conversation's own windows are respected."""
    dialog = DialogTokens()
    pieces = [list(_pieces(turn, tokenizer, losses)) for turn in conversation.turns]
    if conversation.windows is not None:
        for indices, labels in conversation.windows:
            dialog.open_window()
            dialog.labels[-1].update(labels)
            for index in indices:
                for tokens, _ in pieces[index]:
                    dialog.add(index, conversation.turns[index], tokens, [])
        return dialog
    for index, turn in enumerate(conversation.turns):
        for tokens, mentions in pieces[index]:
            asks_again = bool(dialog.pieces) and turn.role == "doctor" and not dialog.pieces[-1].is_doctor
            if asks_again or not dialog.windows or len(dialog.windows[-1]) + len(tokens) > MAX_WINDOW_TOKENS:
                dialog.open_window()
            dialog.add(index, turn, tokens, mentions)
    return dialog


def _pieces(turn: Turn, tokenizer: Tokenizer, losses: Losses) -> Iterator[tuple[list[Offsets], list[Mention]]]:
    """At least one piece, so that an empty turn is still a turn."""
    # Each entity goes by its index, which leads back to its item and state.
    numbered = [replace(entity, type=str(number)) for number, entity in enumerate(turn.entities)]
    for tokens, spans in annotated_windows(Document(turn.text, numbered), tokenizer, losses) or [
        AnnotatedWindow([], [])
    ]:
        entities = {span[:2]: turn.entities[int(span.type)] for span in reversed(spans)}
        kept = one_layer_per_type((span._replace(type="") for span in spans), losses) if spans else []
        yield (
            tokens,
            [Mention(*span[:2], entities[span[:2]].type, entities[span[:2]].state or UNKNOWN) for span in kept],
        )
