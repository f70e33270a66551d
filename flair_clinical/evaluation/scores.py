"""Precision, recall and F1 of entities, strict and relaxed (Báez et al., sections 2.4 and 3.5)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..records import Document, Fragments
from .pairing import paired
from .places import places_of, shared_length
from .tables import ALL, Tabular, frame

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> Counts:
        gold_counts, predicted_counts = Counter(gold), Counter(predicted)
        return cls((gold_counts & predicted_counts).total(), predicted_counts.total(), gold_counts.total())

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **vars(self)}


@dataclass(frozen=True)
class EntityScores(Tabular):
    """Counts by type. `strict` and `relaxed` add them up, which is the micro average."""

    strict_by_type: dict[str, Counts]
    relaxed_by_type: dict[str, Counts]

    @property
    def strict(self) -> Counts:
        return sum(self.strict_by_type.values(), Counts())

    @property
    def relaxed(self) -> Counts:
        return sum(self.relaxed_by_type.values(), Counts())

    def tables(self) -> dict[str, DataFrame]:
        return {
            "Strict": counts_frame("type", {**self.strict_by_type, ALL: self.strict}),
            "Relaxed": counts_frame("type", {**self.relaxed_by_type, ALL: self.relaxed}),
        }

    def to_dict(self) -> dict[str, Any]:
        def both(strict: Counts, relaxed: Counts) -> dict[str, Any]:
            return {"strict": strict.to_dict(), "relaxed": relaxed.to_dict()}

        types = {name: both(counts, self.relaxed_by_type[name]) for name, counts in self.strict_by_type.items()}
        return {"micro": both(self.strict, self.relaxed), "types": types}


def score_entities(gold: Iterable[Document], predicted: Iterable[Document]) -> EntityScores:
    """Compare two annotations of the same texts, by character offsets.

    Strict needs the same type and characters, white space at an entity's ends aside; relaxed needs the same type and
    an overlap. An entity is matched at most once, and every gold entity counts, discontinuous and repeated ones too.
    """
    strict: dict[str, Counts] = defaultdict(Counts)
    relaxed: dict[str, Counts] = defaultdict(Counts)
    for gold_document, predicted_document in paired(gold, predicted):
        gold_by_type, predicted_by_type = _by_type(gold_document), _by_type(predicted_document)
        for name in gold_by_type.keys() | predicted_by_type.keys():
            exact = (gold_by_type[name] & predicted_by_type[name]).total()
            missed, spurious = (
                gold_by_type[name] - predicted_by_type[name],
                predicted_by_type[name] - gold_by_type[name],
            )
            overlapping = len(list(overlapping_pairs(missed.elements(), spurious.elements())))
            strict[name] += Counts(exact, predicted_by_type[name].total(), gold_by_type[name].total())
            relaxed[name] += Counts(exact + overlapping, predicted_by_type[name].total(), gold_by_type[name].total())
    return EntityScores(dict(sorted(strict.items())), dict(sorted(relaxed.items())))


def counts_frame(subject: str, rows: Mapping[str, Counts]) -> DataFrame:
    cells = ((name, c.gold, c.predicted, c.correct, c.precision, c.recall, c.f1) for name, c in rows.items())
    return frame(cells, **{subject: str}, gold=int, predicted=int, correct=int, precision=float, recall=float, f1=float)


def overlapping_pairs(
    missed: Iterable[Fragments], spurious: Iterable[Fragments]
) -> Iterator[tuple[Fragments, Fragments]]:
    """Pair overlapping entities one to one, earliest end first, which gives the most pairs for intervals."""
    unpaired = sorted(spurious, key=_by_end)
    for gold in sorted(missed, key=_by_end):
        if predicted := next((predicted for predicted in unpaired if shared_length(gold, predicted)), None):
            unpaired.remove(predicted)
            yield gold, predicted


def _by_end(fragments: Fragments) -> tuple[int, Fragments]:
    return fragments[-1][1], fragments


def _by_type(document: Document) -> dict[str, Counter[Fragments]]:
    entities: dict[str, Counter[Fragments]] = defaultdict(Counter)
    for place in places_of(document):
        entities[place.type][place.fragments] += 1
    return entities
