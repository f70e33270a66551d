"""Scores for subtypes, attributes and relations."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..records import Document
from .pairing import paired
from .places import places_of
from .scores import Counts, counts_frame
from .tables import Tabular

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True)
class DetailScores(Tabular):
    """Counts by name. Given the gold entities, each of `subtypes`' precision and recall is an accuracy."""

    subtypes: Counts
    attributes: dict[str, Counts]
    relations: dict[str, Counts]

    def rows(self) -> dict[str, Counts]:
        """Subtypes have no row if the gold has none, as it then cannot say which are right."""
        return {
            **({"Subtypes": self.subtypes} if self.subtypes.gold else {}),
            **self.attributes,
            **self.relations,
        }

    def tables(self) -> dict[str, DataFrame]:
        return {"Details": counts_frame("detail", self.rows())}

    def to_dict(self) -> dict[str, Any]:
        return {
            "subtypes": self.subtypes.to_dict(),
            "attributes": {name: counts.to_dict() for name, counts in self.attributes.items()},
            "relations": {name: counts.to_dict() for name, counts in self.relations.items()},
        }


def score_details(gold: Iterable[Document], predicted: Iterable[Document]) -> DetailScores:
    """A detail is right if its entity, or each of a relation's two, is strictly right too.

    Gold documents whose source had no place for details are passed over.
    """
    totals: list[dict[str, Counts]] = [defaultdict(Counts) for _ in range(3)]
    for truth, guess in paired(gold, predicted):
        if not truth.entities_only:
            for total, wanted, found in zip(totals, _claims(truth), _claims(guess), strict=True):
                for claim in wanted.keys() | found.keys():
                    total[claim[0]] += Counts(min(wanted[claim], found[claim]), found[claim], wanted[claim])
    subtypes, attributes, relations = (dict(sorted(total.items())) for total in totals)
    return DetailScores(sum(subtypes.values(), Counts()), attributes, relations)


def differing_details(truth: Document, guess: Document, with_subtypes: bool) -> list[str]:
    """The names of the details that differ on entities which both documents have."""
    if truth.entities_only or guess.entities_only:
        return []
    shared = set(places_of(truth)).intersection(places_of(guess))
    subtypes, attributes, relations = (
        sorted({name for name, *places in wanted.keys() ^ found.keys() if shared.issuperset(places)})
        for wanted, found in zip(_claims(truth), _claims(guess), strict=True)
    )
    return [*(["Subtypes"] if subtypes and with_subtypes else []), *attributes, *relations]


def _claims(document: Document) -> list[Counter[tuple[Any, ...]]]:
    """The subtypes, the attributes and the relations, each as its name and its entities."""
    places = places_of(document)
    entities = list(zip(document.entities, places, strict=True))
    return [
        Counter((entity.subtype, place) for entity, place in entities if entity.subtype),
        Counter((name, place) for entity, place in entities for name in set(entity.attributes)),
        Counter((relation.type, places[relation.head], places[relation.tail]) for relation in document.relations),
    ]
