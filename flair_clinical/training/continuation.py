"""Go on training a finished tagger on a corpus that may have more types than it has, or fewer."""

from copy import copy
from dataclasses import replace
from pathlib import Path

import flair

from ..datasets import DialogCorpus, DocumentCorpus
from ..models import ClinerDialogTagger, NestedTagger
from ..records import Document, Entity, attribute_name
from ..records.scheme import Scheme
from ..runtime.errors import InputError, log
from .dialog_continuation import continue_dialog_training
from .run import train
from .settings import TrainingSettings


def continue_training[Model: (NestedTagger, ClinerDialogTagger)](
    tagger: Model,
    corpus: DocumentCorpus | DialogCorpus,
    folder: str | Path,
    settings: TrainingSettings | None = None,
    workers: int = 1,
) -> Model:
    """As `train`, on a copy of the tagger that also has the corpus's types and details, or items; it is returned.

    What the tagger knows and the corpus does not label is labelled by the tagger first, so that it is not unlearned.
    """
    settings = settings or TrainingSettings()
    if isinstance(tagger, ClinerDialogTagger) and isinstance(corpus, DialogCorpus):
        return continue_dialog_training(tagger, corpus, folder, settings)
    if isinstance(tagger, NestedTagger) and isinstance(corpus, DocumentCorpus):
        return _continue_on_texts(tagger, corpus, folder, settings, workers)
    raise TypeError(f"a {type(tagger).__name__} cannot be trained on a {type(corpus).__name__}")


def _continue_on_texts(
    tagger: NestedTagger, corpus: DocumentCorpus, folder: str | Path, settings: TrainingSettings, workers: int
) -> NestedTagger:
    if not corpus.entity_types:
        raise InputError(f"{corpus.name}: there is no entity to learn in a train split")
    tagger_parents = tagger.config.parent_types
    # The corpus may fold a type into one that the tagger folds further.
    parents = {
        **tagger_parents,
        **{fine: tagger_parents.get(parent, parent) for fine, parent in corpus.parent_types.items()},
    }
    if folded := sorted(set(corpus.parent_types) & set(tagger.entity_types)):
        raise InputError(f"{folded[0]} is one of the model's own types, and cannot be folded into another")
    splits = {
        name: [document.fold_types(parents) for document in corpus.documents.get(name, [])] for name in ("train", "dev")
    }
    types = sorted({entity.type for document in splits["train"] for entity in document.entities})
    scheme = Scheme.of(splits["train"], (*tagger.config.scheme.rules, *corpus.rules))
    log.info("New types: %s.", ", ".join(name for name in types if name not in tagger.entity_types) or "none")
    if unlabelled := [name for name in tagger.entity_types if name not in types]:
        log.info("The corpus has no %s, so the model labels these itself.", ", ".join(unlabelled))
    completed = {name: _completed(documents, tagger, types, scheme) for name, documents in splits.items() if documents}
    flair.set_seed(settings.seed)
    grown = grown_tagger(tagger, types, parents, tagger.config.scheme | scheme)
    data = DocumentCorpus(completed, tagger.text_tokenizer, parents, tagger.label_type, corpus.name)
    train(grown, data, folder, settings, workers)
    return grown


def grown_tagger(tagger: NestedTagger, types: list[str], parents: dict[str, str], scheme: Scheme) -> NestedTagger:
    """A copy of the tagger that also has these types and this scheme, which it has yet to learn."""
    embeddings = [*tagger.frozen_embeddings.parts, *copy(tagger.branches[0].embeddings).parts]
    config = replace(tagger.config, parent_types=parents, scheme=scheme)
    grown = type(tagger)(embeddings, [*tagger.entity_types, *types], config, tagger.text_tokenizer)
    for new, old in zip(grown.branches, tagger.branches, strict=False):
        new.inherit(old)
    grown.frozen_embeddings.scalers.load_state_dict(tagger.frozen_embeddings.scalers.state_dict())
    grown.model_card = tagger.model_card
    return grown.with_statuses(tagger.own_status_tagger)


def _completed(documents: list[Document], tagger: NestedTagger, types: list[str], scheme: Scheme) -> list[Document]:
    """`types` and `scheme` are what the corpus labels; the tagger adds the rest."""
    attributes = {attribute_name(attribute) for names in scheme.attributes.values() for attribute in names}
    relations = {name for name, _, _ in scheme.relations}

    def with_details(annotated: Entity, guessed: Entity) -> Entity:
        added = (
            name
            for name in guessed.attributes
            if attribute_name(name) not in attributes and name not in annotated.attributes
        )
        subtype = annotated.subtype if annotated.type in scheme.subtypes else guessed.subtype
        return replace(annotated, subtype=subtype, attributes=(*annotated.attributes, *added))

    completed = []
    for document, found in zip(documents, tagger.tag(documents), strict=True):
        added = [entity for entity in found.entities if entity.type not in (document.annotated_types or types)]
        annotated = document.annotated_types and (*document.annotated_types, *tagger.entity_types)
        completed.append(replace(document, entities=document.entities + added, annotated_types=annotated))
    for given, document, guessed in zip(documents, completed, tagger.describe(completed), strict=True):
        count = len(given.entities)
        document.entities = [
            *map(with_details, given.entities, guessed.entities, strict=False),
            *guessed.entities[count:],
        ]
        document.relations = given.relations + [
            link for link in guessed.relations if link.type not in relations or max(link.head, link.tail) >= count
        ]
        document.entities_only = given.entities_only and bool(scheme.attributes or scheme.relations)
    return completed
