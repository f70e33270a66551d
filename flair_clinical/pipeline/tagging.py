"""Tag or score many documents or conversations, with progress."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from more_itertools import sliced

from ..conversations import Conversation
from ..display import explanations_page
from ..errors import log
from ..evaluation import DialogScores, TaggerScores, score_details, score_dialogs, score_entities
from ..formats.files import replacing
from ..models import ClinerDialogTagger, MultiSingleEntityTagger
from ..records import Document
from .progress import with_progress
from .repeats import Repeats
from .workers import Workers

_DIALOGS_PER_STEP = 256


def tagger_of(model: str | Path | MultiSingleEntityTagger) -> MultiSingleEntityTagger:
    return model if isinstance(model, MultiSingleEntityTagger) else MultiSingleEntityTagger.load(model)


def tagged(
    tagger: MultiSingleEntityTagger, documents: Iterable[Document], workers: int | None = None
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


def score_tagger(tagger: MultiSingleEntityTagger, gold: Sequence[Document]) -> TaggerScores:
    """Score on character offsets, with the gold types folded as they were for the model's training."""
    folded = [document.fold_types(tagger.config.parent_types) for document in gold]
    found = list(tagged(tagger, gold))
    annotated = [document for document in folded if tagger.config.scheme and not document.entities_only]
    return TaggerScores(
        **vars(score_entities(folded, found)),
        details=score_details(folded, found) if annotated else score_details([], []),
        details_given_entities=score_details(annotated, tagger.describe(annotated)),
    )


def score_dialog_tagger(tagger: ClinerDialogTagger, gold: Sequence[Conversation]) -> DialogScores:
    return score_dialogs(gold, tagged_dialogs(tagger, gold))
