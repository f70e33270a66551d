"""Tag or score many documents, with progress, and without losing finished work."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from more_itertools import sliced
from tqdm.auto import tqdm

from ..errors import log
from ..evaluation import EntityScores, score_entities
from ..formats import write_documents
from ..models import MultiSingleEntityTagger
from ..records import Document

_DOCUMENTS_PER_STEP = 2048


def tagged(tagger: MultiSingleEntityTagger, documents: Sequence[Document]) -> Iterator[Document]:
    """Yield the documents tagged, in order. On a terminal, a run that takes a while shows a progress bar."""
    with tqdm(total=len(documents), unit="text", delay=1, leave=False, disable=None) as bar:
        for step in sliced(documents, _DOCUMENTS_PER_STEP):
            yield from tagger.tag(step)
            bar.update(len(step))


def tag_to_file(tagger: MultiSingleEntityTagger, documents: Sequence[Document], path: Path) -> None:
    """If the run fails, `path` stays as it was, and the documents already tagged go to `path` + `.partial`."""
    done: list[Document] = []
    try:
        done.extend(tagged(tagger, documents))
        write_documents(done, path)
    except BaseException:
        if done:
            # What stopped the run may stop this too, and is the error to show.
            with suppress(OSError, ValueError):
                write_documents(done, path, partial=True)
                log.warning("%s.partial holds the first %d of %d texts", path, len(done), len(documents))
        raise


def score_tagger(tagger: MultiSingleEntityTagger, gold: Sequence[Document]) -> EntityScores:
    """Score on character offsets, with the gold types folded as they were for the model's training."""
    folded = [document.fold_types(tagger.config.parent_types) for document in gold]
    return score_entities(folded, tagged(tagger, gold))
