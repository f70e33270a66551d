"""Predictions from a model or from a file, so that a command treats both alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..evaluation import TaggerScores, aligned, score_predictions
from ..evaluation.folding import folded, parent_types, parents_in, types_in
from ..formats import read_texts
from ..formats.splits import splits_of
from ..records import Document
from ..runtime.errors import InputError, log
from .loading import load_tagger

if TYPE_CHECKING:
    from ..models import NestedTagger


class Predictor(NamedTuple):
    """A model, or a file of its predictions."""

    model: str = ""
    file: Path | None = None

    @classmethod
    def of(cls, model: str | None, file: Path | None, options: str) -> Predictor | None:
        if model and file:
            raise InputError(f"give either {options}")
        return cls(model or "", file) if model or file else None


class Predictions(NamedTuple):
    """`tagger` is the model that made them, if it can also describe the gold entities: not once types are renamed."""

    documents: list[Document]
    tagger: NestedTagger | None

    def scores(self, gold: Sequence[Document]) -> TaggerScores:
        if self.tagger is None:
            return score_predictions(gold, self.documents)
        from .scoring import score_tagger

        return score_tagger(self.tagger, gold, self.documents)


def predict(
    gold: Sequence[Document], corpus: Path, sources: Sequence[Predictor], fold: Sequence[str] | None
) -> tuple[list[Document], list[Predictions]]:
    """The gold documents and each source's, with their types folded as any source folds them, and then by `fold`."""
    # Files and models are opened first, so that a mistake in one is found before any tagging.
    read = {source: read_predictions(source.file, gold, corpus) for source in sources if source.file}
    taggers = {source: load_tagger(source.model) for source in sources if not source.file}
    known = types_in(gold).union(*map(types_in, read.values()), *(tagger.entity_types for tagger in taggers.values()))
    asked = parent_types(fold, known, corpus)
    parents: dict[str, str] = {}
    for source in sources:
        if source in taggers:
            from .tagging import tagged

            read[source] = list(tagged(taggers[source], gold))
        parents |= taggers[source].config.parent_types if source in taggers else parents_in(read[source])
    gold = folded(folded(gold, parents), asked)
    found = [
        Predictions(folded(folded(read[source], parents), asked), None if fold else taggers.get(source))
        for source in sources
    ]
    for source, (documents, _) in zip(sources, found, strict=True):
        if (types := types_in(documents)) and types.isdisjoint(types_in(gold)):
            log.warning("%s: shares no type with %s; --fold can rename them", source.file or source.model, corpus)
        elif source.file and (unseen := types_in(gold) - types) and parents_in(read[source]):
            # A file shows how to fold only the subtypes that it has; the model would have folded them all.
            log.warning("%s: never predicts %s; if a subtype, --fold it", source.file, ", ".join(sorted(unseen)))
        elif (unlabelled := types - types_in(gold)) and not any(document.annotated_types for document in gold):
            log.warning("%s: has no %s, so each one found counts as wrong", corpus, ", ".join(sorted(unlabelled)))
    return gold, found


def read_predictions(path: Path, gold: Sequence[Document], corpus: Path) -> list[Document]:
    """The predictions for `gold`, in its order. Those for a corpus's other splits are passed over."""
    documents, wanted = read_texts(path), set(splits_of(gold))
    documents = [d for d, split in zip(documents, splits_of(documents), strict=True) if split in wanted] or documents
    # Not every format keeps ids.
    if [document.text for document in documents] == [document.text for document in gold]:
        return documents
    return aligned(gold, documents, (str(corpus), str(path)))
