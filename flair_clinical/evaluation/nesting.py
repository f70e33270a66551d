"""Which entities lie inside which, and the flat, inner, outer and nested scores of Rojas et al. (COLING 2022)."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..records import Document
from .pairing import paired
from .places import Place, lies_within, places_of
from .scores import Counts, counts_frame
from .tables import Tabular

if TYPE_CHECKING:
    from polars import DataFrame


class Nesting:
    """A document's entity places, each with its `holders`: those that contain it. Equal spans contain each other."""

    def __init__(self, document: Document) -> None:
        self.places = Counter(places_of(document))
        self.holders: dict[Place, list[Place]] = {place: [] for place in self.places}
        still_open: list[Place] = []
        for place in sorted(self.places):
            still_open = [other for other in still_open if other.fragments[-1][1] >= place.fragments[0][0]]
            for other in still_open:
                for inner, outer in ((place, other), (other, place)):
                    if lies_within(inner.fragments, outer.fragments):
                        self.holders[inner].append(outer)
            still_open.append(place)
        self.inner = {place for place, holders in self.holders.items() if holders}
        holding = {holder for holders in self.holders.values() for holder in holders}
        self.outer = {
            place for place in holding if all(place.fragments == other.fragments for other in self.holders[place])
        }
        self.nested = self.inner | self.outer
        self.flat = self.places.keys() - self.nested

    def wholes(self) -> set[frozenset[Place]]:
        """Each outermost entity with all that lies within it."""
        members = {place: {place} for place in self.outer}
        for place in self.inner:
            for holder in self.outer.intersection(self.holders[place]):
                members[holder].add(place)
        return set(map(frozenset, members.values()))

    def depths(self) -> dict[Place, int]:
        """Each entity's depth: 1 if no longer entity contains it, or else one more than the deepest that does."""
        depths: dict[Place, int] = {}
        # An entity has more holders than any longer one that holds it.
        for place, holders in sorted(self.holders.items(), key=lambda item: len(item[1])):
            depths[place] = 1 + max((depths.get(o, 0) for o in holders if o.fragments != place.fragments), default=0)
        return depths


@dataclass(frozen=True)
class NestingScores(Tabular):
    """Strict counts. `flat` and `nested` add up to all entities; `nesting` counts whole nestings."""

    flat: Counts
    inner: Counts
    outer: Counts
    nested: Counts
    nesting: Counts

    def rows(self) -> dict[str, Counts]:
        return dict(vars(self))

    def tables(self) -> dict[str, DataFrame]:
        return {"Nesting": counts_frame("score", self.rows())}

    def to_dict(self) -> dict[str, Any]:
        return {name: counts.to_dict() for name, counts in self.rows().items()}


def score_nesting(gold: Iterable[Document], predicted: Iterable[Document]) -> NestingScores:
    """A gold entity is flat, inner or outer as it is in the gold; a spurious one, as it is in the prediction."""
    by_role, wholes = dict.fromkeys(("flat", "inner", "outer", "nested"), Counts()), Counts()
    for gold_document, predicted_document in paired(gold, predicted):
        gold_nesting, predicted_nesting = Nesting(gold_document), Nesting(predicted_document)
        right, wrong = gold_nesting.places & predicted_nesting.places, predicted_nesting.places - gold_nesting.places
        for name in by_role:
            correct = sum(right[place] for place in getattr(gold_nesting, name))
            spurious = sum(wrong[place] for place in getattr(predicted_nesting, name))
            by_role[name] += Counts(
                correct, correct + spurious, sum(gold_nesting.places[p] for p in getattr(gold_nesting, name))
            )
        wholes += Counts.of(gold_nesting.wholes(), predicted_nesting.wholes())
    return NestingScores(**by_role, nesting=wholes)
