"""Teach a tagger the statuses that a corpus gives."""

import shutil
from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from ..datasets import DocumentCorpus
from ..datasets.base import SplitCorpus
from ..datasets.statuses import status_sentences, with_annotated_statuses
from ..models import NestedTagger, StatusTagger
from ..models.locate import MODEL_FILE
from ..models.statuses.tagger import EITHER, can_have
from ..records import Document
from ..records.statuses import STATUS_ATTRIBUTES, TYPES_WITH_STATUS, Status, status_named_by
from ..runtime.errors import InputError, log
from .run import train
from .settings import TrainingSettings


def train_statuses(
    tagger: NestedTagger,
    corpus: DocumentCorpus,
    folder: str | Path,
    attributes: Mapping[str, str] | None = None,
    settings: TrainingSettings | None = None,
) -> NestedTagger:
    """Train a copy of the tagger's status model, and write and return the tagger with that copy in it.

    A gold status is an entity's `status`, or one that its attributes name. `attributes` gives the statuses of
    attributes that have other names.
    """
    # The user's names come first, and keep their meanings.
    meanings = {**(attributes or {}), **STATUS_ATTRIBUTES, **(attributes or {})}
    config = replace(tagger.config, statuses=True, status_attributes=meanings)
    start = tagger.answers.status_tagger or StatusTagger.load("es-statuses")
    documents = {
        split: [with_annotated_statuses(item.fold_types(config.parent_types), meanings) for item in items]
        for split, items in corpus.documents.items()
        if split != "test"
    }
    entities = [entity for document in documents.get("train", []) for entity in document.entities]
    if unknown := sorted({entity.status for entity in entities if entity.status} - set(Status)):
        raise InputError(f"{corpus.name}: a status is one of {', '.join(Status)}, got {unknown[0]!r}")
    used = {attribute for entity in entities for attribute in entity.attributes}
    if unused := [name for name in attributes or {} if not status_named_by(used, {name: meanings[name]})]:
        raise InputError(f"{corpus.name}: no entity of the train split has the attribute {unused[0]!r}")
    counts = Counter(e.status for e in entities if e.status and can_have(e.type, e.status))
    if counts.keys() <= {Status.PATIENT}:
        raise InputError(
            f"{corpus.name}: no Disease, Medication or Procedure of the train split has an attribute that names a "
            "status; say what yours mean, as in --status Negado=negated"
        )
    log.info("Statuses to learn: %s.", ", ".join(f"{name} {count}" for name, count in counts.most_common()))
    # Where the corpus never marks a status, the lack of a mark does not rule that one out.
    unmarked = [status.value for status in Status if status == Status.PATIENT or status not in counts]
    sentences = {
        split: list(status_sentences(_completed(items, unmarked), corpus.tokenizer))
        for split, items in documents.items()
    }
    student, work = deepcopy(start), Path(folder, "unfinished-statuses")
    train(student, SplitCorpus(sentences, corpus.name), work, settings)
    trained = tagger.with_statuses(student)
    trained.config = replace(config, status_attributes={})
    trained.model_card = tagger.card_without_scores()
    trained.save(Path(folder, MODEL_FILE))
    shutil.rmtree(work)
    return trained


def _completed(documents: list[Document], unmarked: list[str]) -> list[Document]:
    allowed = EITHER.join(unmarked)
    return [
        replace(
            item,
            entities=[
                replace(e, status=allowed) if e.type in TYPES_WITH_STATUS and not e.status else e for e in item.entities
            ],
        )
        for item in documents
        if not item.entities_only
    ]
