"""Tag many documents or conversations, with progress."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from more_itertools import sliced

from ..conversations import Conversation
from ..display import explanations_page
from ..errors import log
from ..formats.files import replacing
from ..models import ClinerDialogTagger, NestedTagger
from ..records import Document
from .progress import with_progress
from .repeats import Repeats
from .workers import Workers

_DIALOGS_PER_STEP = 256


def tagger_of(model: str | Path | NestedTagger) -> NestedTagger:
    return model if isinstance(model, NestedTagger) else NestedTagger.load(model)


def tagged(
    tagger: NestedTagger, documents: Iterable[Document], workers: int | None = None
) -> Generator[Document, None, None]:
    """Yield the documents tagged, in order and in bounded memory. A long run uses `workers` processes, or all cores."""
    with Workers(tagger, workers) as pool:
        yield from with_progress(Repeats(pool).tag(documents), documents)


def tagged_dialogs(tagger: ClinerDialogTagger, conversations: Sequence[Conversation]) -> Iterator[Conversation]:
    found_nothing = True
    results = chain.from_iterable(map(tagger.tag, sliced(conversations, _DIALOGS_PER_STEP)))
    for result in with_progress(results, conversations):
        found_nothing = found_nothing and not result.record
        yield result
    if found_nothing and any(turn.text for conversation in conversations for turn in conversation.turns):
        log.warning("Nothing was found. Is the text in the model's language, and the file saved as UTF-8?")


def explain_to_file(tagger: ClinerDialogTagger, conversations: Sequence[Conversation], path: Path) -> None:
    """Write one HTML page with each dialog, its record, and the attention behind each entry."""
    page = explanations_page(map(tagger.explain, with_progress(conversations, conversations)))
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
