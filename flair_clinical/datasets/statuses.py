"""Whole texts with the gold statuses of their entities, for a `StatusTagger` to learn."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from flair.data import Sentence

from ..records import Document
from ..records.statuses import FAMILY_MEMBER, HAS, TYPES_WITH_STATUS, Status, status_named_by
from ..tokenization import STATUS, Detail, Tokenizer, covering_span
from .sentences import make_sentence


def with_annotated_statuses(document: Document, meanings: Mapping[str, str]) -> Document:
    """Give each disease, medication and procedure that has no `status` the one that its annotations say, if any."""
    relatives = {
        link.tail
        for link in document.relations
        if link.type == HAS and document.entities[link.head].type == FAMILY_MEMBER
    }
    entities = [
        replace(
            entity,
            status=status_named_by(entity.attributes, meanings)
            or (Status.RELATIVE.value if index in relatives else None),
        )
        if entity.type in TYPES_WITH_STATUS and not entity.status
        else entity
        for index, entity in enumerate(document.entities)
    ]
    return replace(document, entities=entities)


def status_sentences(documents: Iterable[Document], tokenizer: Tokenizer) -> Iterator[Sentence]:
    """One sentence for each document that has a status, however many lines it has."""
    for document in documents:
        tokens = tokenizer.tokens_of(document)
        spans = [
            span.with_details(Detail(STATUS, entity.status)) if entity.status else span
            for entity in document.entities
            if (entity.status or entity.type in TYPES_WITH_STATUS) and (span := covering_span(entity, tokens))
        ]
        if any(span.details for span in spans):
            yield make_sentence(document.text, tokens, spans)
