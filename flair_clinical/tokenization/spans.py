"""Entities as ranges of tokens, which is how models see them."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from ..records import Relation, attribute_name

SUBTYPE, ATTRIBUTE, RELATION = SCHEME_LAYERS = ("subtype", "attribute", "relation")
STATUS, CODE = "status", "code"
LAYERS = (*SCHEME_LAYERS, STATUS, CODE)
# The probabilities of rivals add up to 1 at most, but for rounding.
_MOST_FOR_RIVALS = 1.1


class Detail(NamedTuple):
    """An entity's subtype, attribute, status or code, or its relation to the entity at `tail`: (first, stop, type)."""

    layer: str
    value: str
    score: float = 1.0
    tail: tuple[int, int, str] | None = None

    @property
    def answer(self) -> tuple[str, str]:
        """(layer, value): the detail without its score and tail."""
        return self.layer, self.value

    @property
    def question(self) -> tuple[str, str]:
        """(layer, name), shared by details that exclude each other: all subtypes, or the values of one attribute."""
        return self.layer, "" if self.layer == SUBTYPE else attribute_name(self.value)


class TokenSpan(NamedTuple):
    """An entity as a range of tokens."""

    first: int
    stop: int
    type: str
    score: float = 1.0
    details: tuple[Detail, ...] = ()

    @property
    def place(self) -> tuple[int, int, str]:
        """(first, stop, type): what identifies the entity, and what a relation's `tail` holds."""
        return self.first, self.stop, self.type

    def shifted(self, distance: int) -> TokenSpan:
        return self.moved(lambda first, stop: (first + distance, stop + distance)) if distance else self

    def moved(self, move: Callable[[int, int], tuple[int, int]]) -> TokenSpan:
        """Return this span with `move` applied to its (first, stop), and to those of its relations' tails."""
        details = []
        for detail in self.details:
            if detail.tail:
                first, stop, tail_type = detail.tail
                detail = detail._replace(tail=(*move(first, stop), tail_type))
            details.append(detail)
        return TokenSpan(*move(self.first, self.stop), self.type, self.score, tuple(details))

    def with_details(self, *details: Detail) -> TokenSpan:
        return TokenSpan(self.first, self.stop, self.type, self.score, self.details + details)

    def folded(self, parents: Mapping[str, str]) -> TokenSpan:
        """Replace each fine type in `parents` by its parent, as `Document.fold_types` does."""
        details = []
        for detail in self.details:
            if detail.tail:
                first, stop, tail_type = detail.tail
                detail = detail._replace(tail=(first, stop, parents.get(tail_type, tail_type)))
            details.append(detail)
        if self.type in parents:
            details.append(Detail(SUBTYPE, self.type))
        return self._replace(type=parents.get(self.type, self.type), details=tuple(details))

    def detail(self, layer: str) -> Detail | None:
        return next((detail for detail in self.details if detail.layer == layer), None)

    def entity_fields(self) -> dict[str, Any]:
        """The `subtype`, `attributes`, `status` and `code` of this span as an `Entity`."""
        fields: dict[str, Any] = {SUBTYPE: None, "attributes": (), STATUS: None, CODE: None}
        for layer, value, _, _ in self.details:
            if layer == ATTRIBUTE:
                fields["attributes"] += (value,)
            elif layer != RELATION:
                fields[layer] = fields[layer] or value
        return fields


def outer_first(span: TokenSpan) -> tuple[int, int, str]:
    return span.first, -span.stop, span.type


def without_rivals(spans: list[TokenSpan]) -> list[TokenSpan]:
    """Of spans that are rival readings of the same words, keep the likeliest."""
    kept: list[TokenSpan] = []
    for span in sorted(spans, key=attrgetter("score"), reverse=True):
        if not any(span.type == other.type and _are_rivals(span, other) for other in kept):
            kept.append(span)
    return kept


def _are_rivals(one: TokenSpan, other: TokenSpan) -> bool:
    """Overlapping spans are, unless one lies in the other and they are too likely for only one to be right."""
    if one.stop <= other.first or other.stop <= one.first:
        return False
    are_nested = (one.first - other.first) * (one.stop - other.stop) <= 0
    return not (are_nested and one.score + other.score > _MOST_FOR_RIVALS)


def relations_among(spans: Sequence[TokenSpan | None]) -> list[Relation]:
    """The spans' relations, with indices into `spans`."""
    links = [(head, detail) for head, span in enumerate(spans) if span for detail in span.details if detail.tail]
    indices: dict[Any, int] = {span.place: index for index, span in enumerate(spans) if span} if links else {}
    return [Relation(detail.value, head, indices[detail.tail]) for head, detail in links]
