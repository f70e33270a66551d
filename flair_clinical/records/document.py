"""A text and its annotations. Offsets count code points of the text, end exclusive."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .notebook import ShownInNotebooks

Offsets = tuple[int, int]
Fragments = tuple[Offsets, ...]


@dataclass(frozen=True, slots=True)
class Entity:
    """A typed stretch of text: `text` is `document.text[start:end]`.

    A discontinuous entity lists its `fragments`, and `start` and `end` enclose them all. An attribute with a value is
    written `Name=Value`. `id` is the BRAT identifier, which the document's `other_annotations` may refer to. Only a
    mention in a dialog has a `state`, and the index of the turn that it was `decided_by`. A disease may have a `code`,
    and it, a medication or a procedure a `status`.
    """

    start: int
    end: int
    text: str
    type: str
    score: float | None = None
    attributes: tuple[str, ...] = ()
    subtype: str | None = None
    fragments: Fragments = ()
    notes: tuple[str, ...] = ()
    id: str | None = None
    state: str | None = None
    status: str | None = None
    code: str | None = None
    decided_by: int | None = None

    def shifted(self, distance: int) -> Entity:
        fragments = tuple((start + distance, end + distance) for start, end in self.fragments)
        return replace(self, start=self.start + distance, end=self.end + distance, fragments=fragments)

    @property
    def pieces(self) -> Fragments:
        """The offsets that the entity covers, whether or not it is discontinuous."""
        return self.fragments or ((self.start, self.end),)


@dataclass(frozen=True, slots=True)
class Relation:
    """A directed link between two entities, given as indices into `Document.entities`."""

    type: str
    head: int
    tail: int
    roles: tuple[str, str] = ("Arg1", "Arg2")
    id: str | None = None


@dataclass(slots=True)
class Document(ShownInNotebooks):
    """A text and its annotations.

    `tokens` is set only when the source gave them, and then they are used instead of a tokenizer's.
    `other_annotations` are BRAT lines that are carried along unread (events, normalisations, equivalences), and
    `metadata` holds the unknown keys of a JSON line. `entities_only` says that the source had no place for attributes
    and relations, so that their absence means nothing; nor does that of any type outside `annotated_types`, if given.
    """

    text: str
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    id: str | int | None = None
    tokens: list[Offsets] | None = None
    other_annotations: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    entities_only: bool = False
    annotated_types: tuple[str, ...] | None = None

    def fold_types(self, parents: Mapping[str, str]) -> Document:
        """Return a copy in which each fine type in `parents` has become the `subtype` of its parent."""
        entities = [
            replace(entity, type=parents[entity.type], subtype=entity.type) if entity.type in parents else entity
            for entity in self.entities
        ]
        types = self.annotated_types and tuple(dict.fromkeys(parents.get(name, name) for name in self.annotated_types))
        return replace(self, entities=entities, annotated_types=types)


def attribute_name(attribute: str) -> str:
    """`Side`, of `Side=Left`."""
    return attribute.partition("=")[0]


def reading_order(entity: Entity) -> tuple[int, int, str]:
    """Sort key: left to right, and outer entities before those inside them."""
    return entity.start, -entity.end, entity.type
