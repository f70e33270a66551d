"""Entities as ranges of tokens, which is how models see them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..records import Relation, attribute_name

SUBTYPE, ATTRIBUTE, RELATION = LAYERS = ("subtype", "attribute", "relation")


class Detail(NamedTuple):
    """An entity's subtype, one of its attributes, or its relation to the entity at `tail`: (first, stop, type)."""

    layer: str
    value: str
    score: float = 1.0
    tail: tuple[int, int, str] | None = None

    @property
    def question(self) -> tuple[str, str]:
        """What this is an answer to. An entity has one subtype, and one value of an attribute, at most."""
        return self.layer, "" if self.layer == SUBTYPE else attribute_name(self.value)


class TokenSpan(NamedTuple):
    """An entity as a range of tokens."""

    first: int
    stop: int
    type: str
    score: float = 1.0
    details: tuple[Detail, ...] = ()

    def shifted(self, distance: int) -> TokenSpan:
        return self.moved(lambda first, stop: (first + distance, stop + distance)) if distance else self

    def moved(self, place: Callable[[int, int], tuple[int, int]]) -> TokenSpan:
        """This span, and the tails of its relations, at the `place` of each (first, stop)."""
        details = tuple(
            detail._replace(tail=(*place(*detail.tail[:2]), detail.tail[2])) if detail.tail else detail
            for detail in self.details
        )
        return TokenSpan(*place(self.first, self.stop), self.type, self.score, details)

    def with_details(self, *details: Detail) -> TokenSpan:
        return TokenSpan(*self[:4], self.details + details)

    def folded(self, parents: Mapping[str, str]) -> TokenSpan:
        """As `Document.fold_types` does."""
        details = [
            d._replace(tail=(*d.tail[:2], parents.get(d.tail[2], d.tail[2]))) if d.tail else d for d in self.details
        ]
        if self.type in parents:
            details.append(Detail(SUBTYPE, self.type))
        return self._replace(type=parents.get(self.type, self.type), details=tuple(details))

    def entity_fields(self) -> dict[str, Any]:
        """The `subtype` and `attributes` of this span as an `Entity`."""
        if not self.details:
            return {"subtype": None, "attributes": ()}
        subtype = next((detail.value for detail in self.details if detail.layer == SUBTYPE), None)
        return {"subtype": subtype, "attributes": tuple(d.value for d in self.details if d.layer == ATTRIBUTE)}


def outer_first(span: TokenSpan) -> tuple[int, int, str]:
    return span.first, -span.stop, span.type


def without_rivals(spans: list[TokenSpan]) -> list[TokenSpan]:
    """Where spans of one type overlap, keep the likeliest."""
    # The probabilities of rivals add up to 1 at most.
    if all(span.score > 0.5 for span in spans):
        return spans
    kept: list[TokenSpan] = []
    for span in sorted(spans, key=lambda span: -span.score):
        if not any(span.type == other.type and span.first < other.stop and other.first < span.stop for other in kept):
            kept.append(span)
    return kept


def relations_among(spans: Sequence[TokenSpan | None]) -> list[Relation]:
    """The spans' relations, with indices into `spans`."""
    links = [(head, detail) for head, span in enumerate(spans) if span for detail in span.details if detail.tail]
    indices: dict[Any, int] = {span[:3]: index for index, span in enumerate(spans) if span} if links else {}
    return [Relation(detail.value, head, indices[detail.tail]) for head, detail in links]
