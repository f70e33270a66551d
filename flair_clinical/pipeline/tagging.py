"""Tag or score many documents or conversations, with progress, and without losing finished work."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from more_itertools import sliced
from tqdm.auto import tqdm

from ..conversations import Conversation
from ..display import explanations_page
from ..errors import log
from ..evaluation import DialogScores, EntityScores, score_dialogs, score_entities
from ..formats import write_dialogs, write_documents
from ..formats.files import replacing
from ..models import ClinerDialogTagger, MultiSingleEntityTagger
from ..records import Document

_DOCUMENTS_PER_STEP = 2048
_DIALOGS_PER_STEP = 256
Tagger = MultiSingleEntityTagger | ClinerDialogTagger


def tagged(tagger: Tagger, records: Sequence[Any]) -> Iterator[Any]:
    """Yield the records tagged, in order. On a terminal, a run that takes a while shows a progress bar."""
    found_nothing = is_dialogs = isinstance(tagger, ClinerDialogTagger)
    size = _DIALOGS_PER_STEP if is_dialogs else _DOCUMENTS_PER_STEP
    with tqdm(total=len(records), delay=1, leave=False, disable=None) as bar:
        for step in sliced(records, size):
            results: list[Any] = tagger.tag(step)
            found_nothing = found_nothing and not any(item.record for item in results)
            yield from results
            bar.update(len(step))
    if found_nothing and any(turn.text for conversation in records for turn in conversation.turns):
        log.warning("Nothing was found. Is the text in the model's language, and the file saved as UTF-8?")


def tag_to_file(tagger: Tagger, records: Sequence[Any], path: Path) -> None:
    """If the run fails, `path` stays as it was, and the records already tagged go to `path` + `.partial`."""
    write = write_dialogs if isinstance(tagger, ClinerDialogTagger) else write_documents
    done: list[Any] = []
    try:
        done.extend(tagged(tagger, records))
        write(done, path)
    except BaseException:
        if done:
            # What stopped the run may stop this too, and is the error to show.
            with suppress(OSError, ValueError):
                write(done, path, partial=True)
                log.warning("%s.partial holds the first %d of %d", path, len(done), len(records))
        raise


def explain_to_file(tagger: ClinerDialogTagger, conversations: Sequence[Conversation], path: Path) -> None:
    """Write one HTML page with each dialog, its record, and the attention behind each entry."""
    page = explanations_page(map(tagger.explain, tqdm(conversations, delay=1, leave=False, disable=None)))
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def score_tagger(tagger: MultiSingleEntityTagger, gold: Sequence[Document]) -> EntityScores:
    """Score on character offsets, with the gold types folded as they were for the model's training."""
    folded = [document.fold_types(tagger.config.parent_types) for document in gold]
    return score_entities(folded, tagged(tagger, gold))


def score_dialog_tagger(tagger: ClinerDialogTagger, gold: Sequence[Conversation]) -> DialogScores:
    return score_dialogs(gold, tagged(tagger, gold))
