"""Which entities lie in which, and the scores of Rojas et al. (COLING 2022) for each part that they play."""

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
    """Each of a document's places with its `holders`. Equal spans of different types hold each other."""

    def __init__(self, document: Document) -> None:
        self.places = Counter(places_of(document))
        self.holders: dict[Place, list[Place]] = {place: [] for place in self.places}
        reaching: list[Place] = []
        for place in sorted(self.places):
            reaching = [other for other in reaching if other.pieces[-1][1] >= place.pieces[0][0]]
            for other in reaching:
                for inner, outer in ((place, other), (other, place)):
                    if lies_within(inner.pieces, outer.pieces):
                        self.holders[inner].append(outer)
            reaching.append(place)
        self.inner = {place for place, holders in self.holders.items() if holders}
        holding = {holder for holders in self.holders.values() for holder in holders}
        self.outer = {place for place in holding if all(place.pieces == other.pieces for other in self.holders[place])}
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
        """1 for an entity in no longer one, and else one more than for the deepest that it is in."""
        depths: dict[Place, int] = {}
        # An entity has more holders than any longer one that holds it.
        for place, holders in sorted(self.holders.items(), key=lambda item: len(item[1])):
            depths[place] = 1 + max((depths.get(o, 0) for o in holders if o.pieces != place.pieces), default=0)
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
    """A gold entity, found or not, plays the part that it has in the gold; a wrong one, its part in the prediction."""
    parts, wholes = dict.fromkeys(("flat", "inner", "outer", "nested"), Counts()), Counts()
    for truth, guess in paired(gold, predicted):
        wanted, found = Nesting(truth), Nesting(guess)
        right, wrong = wanted.places & found.places, found.places - wanted.places
        for name in parts:
            correct = sum(right[place] for place in getattr(wanted, name))
            spurious = sum(wrong[place] for place in getattr(found, name))
            parts[name] += Counts(correct, correct + spurious, sum(wanted.places[p] for p in getattr(wanted, name)))
        wholes += Counts.of(wanted.wholes(), found.wholes())
    return NestingScores(**parts, nesting=wholes)
