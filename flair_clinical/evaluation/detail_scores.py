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
        """The counts by name. Subtypes are left out if the gold documents have none to check against."""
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
    for gold_document, predicted_document in paired(gold, predicted):
        if not gold_document.entities_only:
            for total, gold_counts, predicted_counts in zip(
                totals, _detail_counts(gold_document), _detail_counts(predicted_document), strict=True
            ):
                for detail in gold_counts.keys() | predicted_counts.keys():
                    name, *_ = detail
                    total[name] += Counts(
                        min(gold_counts[detail], predicted_counts[detail]),
                        predicted_counts[detail],
                        gold_counts[detail],
                    )
    subtypes, attributes, relations = (dict(sorted(total.items())) for total in totals)
    return DetailScores(sum(subtypes.values(), Counts()), attributes, relations)


def differing_details(gold: Document, predicted: Document, with_subtypes: bool) -> list[str]:
    """The names of the details that differ on entities which both documents have."""
    if gold.entities_only or predicted.entities_only:
        return []
    shared = set(places_of(gold)).intersection(places_of(predicted))
    subtypes, attributes, relations = (
        sorted({name for name, *places in gold_counts.keys() ^ predicted_counts.keys() if shared.issuperset(places)})
        for gold_counts, predicted_counts in zip(_detail_counts(gold), _detail_counts(predicted), strict=True)
    )
    return [*(["Subtypes"] if subtypes and with_subtypes else []), *attributes, *relations]


def _detail_counts(document: Document) -> list[Counter[tuple[Any, ...]]]:
    """Count the subtypes, the attributes and the relations. Each key is a name and the places of its entities."""
    places = places_of(document)
    entities = list(zip(document.entities, places, strict=True))
    return [
        Counter((entity.subtype, place) for entity, place in entities if entity.subtype),
        Counter((name, place) for entity, place in entities for name in set(entity.attributes)),
        Counter((relation.type, places[relation.head], places[relation.tail]) for relation in document.relations),
    ]
