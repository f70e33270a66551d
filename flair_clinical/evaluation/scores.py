"""Precision, recall and F1 of entities, strict and relaxed (Báez et al., sections 2.4 and 3.5)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..records import Document, Entity, Offsets

_Pieces = tuple[Offsets, ...]


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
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
class EntityScores:
    """Counts by type. `strict` and `relaxed` add them up, which is the micro average."""

    strict_by_type: dict[str, Counts]
    relaxed_by_type: dict[str, Counts]

    @property
    def strict(self) -> Counts:
        return sum(self.strict_by_type.values(), Counts())

    @property
    def relaxed(self) -> Counts:
        return sum(self.relaxed_by_type.values(), Counts())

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
    for truth, guess in paired(gold, predicted):
        wanted, found = _by_type(truth), _by_type(guess)
        for name in wanted.keys() | found.keys():
            exact = (wanted[name] & found[name]).total()
            near = _count_overlaps(wanted[name] - found[name], found[name] - wanted[name])
            strict[name] += Counts(exact, found[name].total(), wanted[name].total())
            relaxed[name] += Counts(exact + near, found[name].total(), wanted[name].total())
    return EntityScores(dict(sorted(strict.items())), dict(sorted(relaxed.items())))


def paired(gold: Iterable[Document], predicted: Iterable[Document]) -> Iterator[tuple[Document, Document]]:
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True), start=1):
        if truth.text != guess.text:
            raise InputError(f"document {number} has different texts in the gold and the predicted documents")
        yield truth, guess


def trimmed_pieces(text: str, entity: Entity) -> _Pieces:
    return tuple(sorted(_trimmed(text, *piece) for piece in entity.pieces))


def _by_type(document: Document) -> dict[str, Counter[_Pieces]]:
    entities: dict[str, Counter[_Pieces]] = defaultdict(Counter)
    for entity in document.entities:
        entities[entity.type][trimmed_pieces(document.text, entity)] += 1
    return entities


def _trimmed(text: str, start: int, end: int) -> Offsets:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _count_overlaps(missed: Counter[_Pieces], spurious: Counter[_Pieces]) -> int:
    """Pair entities off by earliest end, which makes the most pairs that intervals allow."""
    unpaired = sorted(spurious.elements(), key=lambda pieces: pieces[-1][1])
    for wanted in sorted(missed.elements(), key=lambda pieces: pieces[-1][1]):
        for found in unpaired:
            if any(
                start < other_end and other_start < end for start, end in wanted for other_start, other_end in found
            ):
                unpaired.remove(found)
                break
    return spurious.total() - len(unpaired)
