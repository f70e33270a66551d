"""Predictions from a model or from a file, so that a command treats both alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError, log
from ..records import Document
from .corpus_work import folded, parents_in, read_predictions
from .shared import load_tagger

if TYPE_CHECKING:
    from ..models import NestedTagger


class Source(NamedTuple):
    model: str = ""
    file: Path | None = None

    @classmethod
    def of(cls, model: str | None, file: Path | None, options: str) -> "Source | None":
        if model and file:
            raise InputError(f"give either {options}")
        return cls(model or "", file) if model or file else None


class Predictions(NamedTuple):
    documents: list[Document]
    tagger: "NestedTagger | None"


def predict(
    gold: Sequence[Document], corpus: Path, sources: Sequence[Source], fold: Mapping[str, str]
) -> tuple[list[Document], list[Predictions]]:
    """The gold documents and each source's, with their types folded as any source folds them, and then by `fold`."""
    # Files and models are opened first, so that a mistake in one is found before any tagging.
    read = {source: read_predictions(source.file, gold, corpus) for source in sources if source.file}
    taggers = {source: load_tagger(source.model) for source in sources if not source.file}
    parents: dict[str, str] = {}
    for source in sources:
        if source in taggers:
            from ..pipeline import tagged

            read[source] = list(tagged(taggers[source], gold))
        parents |= taggers[source].config.parent_types if source in taggers else parents_in(read[source])
    gold = folded(folded(gold, parents), fold)
    found = [Predictions(folded(folded(read[source], parents), fold), taggers.get(source)) for source in sources]
    for source, (documents, _) in zip(sources, found, strict=True):
        if (types := _types(documents)) and types.isdisjoint(_types(gold)):
            log.warning("%s: shares no type with %s; --fold can rename them", source.file or source.model, corpus)
    return gold, found


def _types(documents: Sequence[Document]) -> set[str]:
    return {entity.type for document in documents for entity in document.entities}
