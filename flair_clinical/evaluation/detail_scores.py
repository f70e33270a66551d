"""Scores for subtypes, attributes, relations, statuses and codes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..records import Document
from ..records.codes import category_of, dotted
from ..records.statuses import Status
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
    statuses: dict[str, Counts] = field(default_factory=dict)
    codes: Counts = field(default_factory=Counts)

    def rows(self) -> dict[str, Counts]:
        """The counts by name. Subtypes and codes are left out if the gold documents have none to check against."""
        return {
            **({"Subtypes": self.subtypes} if self.subtypes.gold else {}),
            **self.attributes,
            **self.relations,
            **{f"Status {name}": counts for name, counts in self.statuses.items()},
            **({"Codes by category": self.codes} if self.codes.gold else {}),
        }

    def tables(self) -> dict[str, DataFrame]:
        return {"Details": counts_frame("detail", self.rows())}

    def to_dict(self) -> dict[str, Any]:
        return {
            "subtypes": self.subtypes.to_dict(),
            "attributes": {name: counts.to_dict() for name, counts in self.attributes.items()},
            "relations": {name: counts.to_dict() for name, counts in self.relations.items()},
            **({"statuses": {name: c.to_dict() for name, c in self.statuses.items()}} if self.statuses else {}),
            **({"codes": self.codes.to_dict()} if self.codes.gold else {}),
        }

    def of_answers(self) -> DetailScores:
        """The statuses and codes alone."""
        return DetailScores(Counts(), {}, {}, self.statuses, self.codes)


def has_answers(document: Document) -> bool:
    return any(entity.status or entity.code for entity in document.entities)


def may_have_answers(document: Document) -> bool:
    """spaCy's files have a place for a code, though for no other detail."""
    return not document.entities_only or has_answers(document)


def score_details(gold: Iterable[Document], predicted: Iterable[Document]) -> DetailScores:
    """A detail is right if its entity, or each of a relation's two, is strictly right too.

    Gold documents whose source had no place for details are passed over, but for any statuses and codes they have.
    Statuses are scored if some gold entity has one, and so are codes.
    """
    pairs = list(paired(gold, predicted))
    subtypes, attributes, relations = _totals(_detail_counts, 3, [pair for pair in pairs if not pair[0].entities_only])
    statuses, codes = _totals(_answer_counts, 2, [pair for pair in pairs if may_have_answers(pair[0])])
    has_statuses = any(entity.status for document, _ in pairs for entity in document.entities)
    # Most entities are the patient's, so that row would only repeat the entities' scores.
    statuses = {name: counts for name, counts in statuses.items() if has_statuses and name != Status.PATIENT}
    return DetailScores(
        sum(subtypes.values(), Counts()), attributes, relations, statuses, sum(codes.values(), Counts())
    )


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


def _answer_counts(document: Document) -> list[Counter[tuple[Any, ...]]]:
    """Count the statuses and the codes' categories. A code that is not of ICD-10 counts as a whole."""
    entities = list(zip(document.entities, places_of(document), strict=True))
    codes = ((entity.code, dotted(entity.code), place) for entity, place in entities if entity.code)
    return [
        Counter((entity.status, place) for entity, place in entities if entity.status),
        Counter((category_of(icd) if icd else code, place) for code, icd, place in codes),
    ]


def _totals(
    count: Callable[[Document], list[Counter[tuple[Any, ...]]]], kinds: int, pairs: Iterable[tuple[Document, Document]]
) -> list[dict[str, Counts]]:
    """For each kind of detail that `count` gives, the counts by name."""
    totals: list[dict[str, Counts]] = [defaultdict(Counts) for _ in range(kinds)]
    for gold_document, predicted_document in pairs:
        for total, gold, predicted in zip(totals, count(gold_document), count(predicted_document), strict=True):
            for detail in gold.keys() | predicted.keys():
                name, *_ = detail
                total[name] += Counts(min(gold[detail], predicted[detail]), predicted[detail], gold[detail])
    return [dict(sorted(total.items())) for total in totals]
