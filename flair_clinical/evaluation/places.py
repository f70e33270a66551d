"""Where entities lie, and how they lie towards each other. White space at an entity's ends does not count."""

from typing import NamedTuple

from ..records import Document, Entity, Fragments, Offsets

_CONTEXT = 30


class Place(NamedTuple):
    """An entity's offsets and type, which is all that a strict score compares."""

    fragments: Fragments
    type: str


def trimmed_fragments(text: str, entity: Entity) -> Fragments:
    return tuple(sorted(_trimmed(text, *fragment) for fragment in entity.pieces))


def places_of(document: Document) -> list[Place]:
    return [Place(trimmed_fragments(document.text, entity), entity.type) for entity in document.entities]


def shared_length(first: Fragments, second: Fragments) -> int:
    return sum(max(0, min(end, stop) - max(start, begin)) for start, end in first for begin, stop in second)


def lies_within(inner: Fragments, outer: Fragments) -> bool:
    return all(any(begin <= start and end <= stop for begin, stop in outer) for start, end in inner)


def in_context(text: str, start: int, end: int) -> str:
    """One line, with the stretch in brackets."""
    return " ".join(f"{text[max(0, start - _CONTEXT) : start]}[{text[start:end]}]{text[end : end + _CONTEXT]}".split())


def _trimmed(text: str, start: int, end: int) -> Offsets:
    covered = text[start:end]
    start += len(covered) - len(covered.lstrip())
    return start, start + len(covered.strip())
