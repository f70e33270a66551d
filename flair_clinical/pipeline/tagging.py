"""Tag many documents or conversations, with progress."""

from collections.abc import Generator, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from more_itertools import constrained_batches

from ..coding.coder import Coder
from ..display import explanations_page
from ..display.pages import write_page
from ..models import ClinerDialogTagger, NestedTagger, Tagger
from ..models.cliner.tagger import character_count, noting_missing_doctors
from ..records import Document
from ..records.conversation import Conversation
from ..runtime.errors import log, until_failure
from .progress import with_progress
from .repeats import distinct_tagger
from .workers import Task, Workers

_DIALOGS_PER_STEP = 256
_DIALOG_CHARACTERS_PER_STEP = 100_000


def tagger_of[Model: Tagger](model: str | Path | Model, coder: Coder | None = None) -> Model | NestedTagger:
    """The tagger, which takes its codes from `coder` if that has tables of the user's."""
    tagger: Any = model if isinstance(model, Tagger) else NestedTagger.load(model)
    return tagger.with_coder(coder) if coder and coder.has_own_tables else tagger


def tagged(tagger: Tagger, documents: Iterable[Document], workers: int | None = None) -> Generator[Document]:
    """Yield the documents tagged, in order and in bounded memory; those before a bad one come out.

    A long run uses `workers` processes, or all cores.
    """
    with distinct_tagger(tagger, workers) as distinct, until_failure(documents) as readable:
        yield from with_progress(distinct.tag(readable), documents)


def tagged_dialogs(
    tagger: ClinerDialogTagger, conversations: Iterable[Conversation], workers: int | None = None
) -> Generator[Conversation]:
    """As `tagged`, for conversations."""
    has_text = has_record = False
    checked = tagger.in_known_language(conversations)
    with Workers(_tag, tagger, workers) as pool, until_failure(checked) as readable:
        steps = constrained_batches(
            readable, _DIALOG_CHARACTERS_PER_STEP, _DIALOGS_PER_STEP, character_count, strict=False
        )
        tasks = (Task(list(step), sum(map(character_count, step))) for step in steps)
        results = chain.from_iterable(found for _, found in pool.results(tasks))
        for result in noting_missing_doctors(with_progress(results, conversations)):
            has_text, has_record = has_text or bool(character_count(result)), has_record or bool(result.record)
            yield result
    if has_text and not has_record:
        log.warning("Nothing was found. Is the text in the model's language, and the file saved as UTF-8?")


def explain_to_file(tagger: ClinerDialogTagger, conversations: Iterable[Conversation], path: Path) -> None:
    """Write one HTML page with each dialog, its record, and the attention behind each entry."""
    write_page(explanations_page(map(tagger.explain, with_progress(conversations, conversations))), path)


def _tag(tagger: ClinerDialogTagger, conversations: list[Conversation]) -> list[Conversation]:
    return tagger.tag_quietly(conversations)
