"""What the annotation tools have in common: labelled spans, links between them, and little else."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...records import Document, Entity, Offsets, Relation, reading_order
from ...runtime.errors import InputError, Losses
from ..json_values import checked_offsets, whole_pair
from .offsets import Counting, Quotation, in_code_points, locate, locate_unquoted


class ToolSpan(NamedTuple):
    """With the tool's own offsets."""

    start: int
    end: int
    label: str
    quoted: str | None = None

    @classmethod
    def of(cls, start: Any, end: Any, label: Any, quoted: Any = None) -> ToolSpan:
        start, end = whole_pair([start, end], "an entity")
        if not (isinstance(label, str) and label.strip()):
            raise InputError(f"the entity at {start}-{end} needs the name of its type as its label")
        return cls(start, end, label, quoted if isinstance(quoted, str) and quoted else None)


class Link(NamedTuple):
    """A relation between the spans with these keys."""

    type: str
    head: Hashable
    tail: Hashable


def located(text: str, spans: Sequence[ToolSpan], losses: Losses, usual: Counting = in_code_points) -> list[Entity]:
    """An entity for each span. Its quoted text decides how its offsets are counted."""
    quotations = {span: Quotation(((span.start, span.end),), span.quoted) for span in spans if span.quoted}
    found = dict(zip(quotations, locate(text, list(quotations.values())), strict=True))
    places = {span: fragments[0] for span, fragments in found.items() if fragments}
    losses["entities whose quoted text is not the text at their offsets (offsets kept)"] += len(found) - len(places)
    others = [span for span in spans if span not in places]
    places |= zip(others, locate_unquoted(text, [(span.start, span.end) for span in others], usual), strict=True)
    return [entity_at(text, places[span], span.label) for span in spans]


def entity_at(text: str, offsets: Offsets, label: str) -> Entity:
    start, end = checked_offsets(list(offsets), text, "an entity")
    return Entity(start, end, text[start:end], label)


def linked(
    text: str, entities: Sequence[Entity], keys: Sequence[Hashable], links: Iterable[Link], losses: Losses
) -> Document:
    """A document with the entities in reading order; tools list them as they were drawn. Each entity has a key."""
    order = sorted(range(len(entities)), key=lambda index: reading_order(entities[index]))
    indices = {keys[old]: new for new, old in reversed(list(enumerate(order)))}
    document = Document(text, [entities[index] for index in order])
    for name, head, tail in links:
        if head in indices and tail in indices:
            document.relations.append(Relation(name, indices[head], indices[tail]))
        else:
            losses["relations left out because one of their entities is missing"] += 1
    return document


def count_other_keys(record: Mapping[str, Any], known: Collection[str], losses: Losses) -> None:
    """They may identify a patient, so they are not carried along."""
    has_others = any(key not in known and value not in (None, "", [], {}) for key, value in record.items())
    losses["texts whose further keys or comments are passed over"] += has_others


def as_spans(document: Document, tool: str, losses: Losses, holds: Collection[str] = ()) -> Document:
    """The document with continuous entities, each under its finest type. Details outside `holds` are counted."""
    entities = document.entities
    details = {
        "statuses": sum(bool(entity.status) for entity in entities),
        "codes": sum(bool(entity.code) for entity in entities),
        "attributes": sum(len(entity.attributes) for entity in entities),
        "notes": sum(len(entity.notes) for entity in entities),
        "entity scores": sum(entity.score is not None for entity in entities),
        "relations": len(document.relations),
        "other annotations": len(document.other_annotations),
        "further keys and columns": len(document.metadata.keys() - {"row"}),
        "lists of tokens": document.tokens is not None,
        "lists of annotated types": document.annotated_types is not None,
    }
    for name, count in details.items():
        losses[f"{name} that {tool} cannot hold"] += 0 if name in holds else count
    losses["discontinuous entities written from their start to their end"] += sum(bool(e.fragments) for e in entities)
    kept = [index for index, entity in enumerate(entities) if entity.start < entity.end]
    losses["empty entities left out"] += len(entities) - len(kept)
    spans = [replace(entities[index], type=entities[index].subtype or entities[index].type) for index in kept]
    links = (Link(relation.type, relation.head, relation.tail) for relation in document.relations)
    return replace(linked(document.text, spans, kept, links, losses), id=document.id)
