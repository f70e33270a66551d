"""Tag many documents or conversations, with progress."""

from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path

from more_itertools import constrained_batches

from ..conversations import Conversation
from ..display import explanations_page
from ..display.pages import write_page
from ..errors import log, until_failure
from ..models import ClinerDialogTagger, NestedTagger, Tagger
from ..records import Document
from .progress import with_progress
from .repeats import Repeats
from .workers import Workers

_DIALOGS_PER_STEP = 256
_DIALOG_CHARACTERS_PER_STEP = 1_000_000


def tagger_of(model: str | Path | Tagger) -> Tagger:
    return model if isinstance(model, Tagger) else NestedTagger.load(model)


def tagged(
    tagger: Tagger, documents: Iterable[Document], workers: int | None = None
) -> Generator[Document, None, None]:
    """Yield the documents tagged, in order and in bounded memory. A long run uses `workers` processes, or all cores."""
    with Workers(tagger, workers) as pool:
        yield from with_progress(Repeats(pool).tag(documents), documents)


def tagged_dialogs(tagger: ClinerDialogTagger, conversations: Iterable[Conversation]) -> Iterator[Conversation]:
    """Yield the conversations tagged, in order and in bounded memory. Those before a bad one come out."""
    has_text = has_record = False
    with until_failure(conversations) as readable:
        steps = constrained_batches(readable, _DIALOG_CHARACTERS_PER_STEP, _DIALOGS_PER_STEP, _length, strict=False)
        for result in with_progress(chain.from_iterable(map(tagger.tag, steps)), conversations):
            has_text, has_record = has_text or bool(_length(result)), has_record or bool(result.record)
            yield result
    if has_text and not has_record:
        log.warning("Nothing was found. Is the text in the model's language, and the file saved as UTF-8?")


def explain_to_file(tagger: ClinerDialogTagger, conversations: Iterable[Conversation], path: Path) -> None:
    """Write one HTML page with each dialog, its record, and the attention behind each entry."""
    write_page(explanations_page(map(tagger.explain, with_progress(conversations, conversations))), path)


def _length(conversation: Conversation) -> int:
    return sum(len(turn.text) for turn in conversation.turns)
