"""The five kinds of error of Báez et al. (section 3.6, Figs. 9 and 10), for nested entities."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ..records import Document, Entity, reading_order
from ..runtime.errors import InputError
from .pairing import name_of, paired
from .places import Place, in_context, places_of, shared_length
from .scores import overlapping_pairs
from .tables import ALL, NONE, Tabular, frame, matrix

if TYPE_CHECKING:
    from polars import DataFrame

FALSE_POSITIVE, FALSE_NEGATIVE, WRONG_LABEL, WRONG_LABEL_AND_SPAN, WRONG_SPAN = ERROR_KINDS = (
    "false positive",
    "false negative",
    "wrong label, right span",
    "wrong label, overlapping span",
    "right label, overlapping span",
)


class Error(NamedTuple):
    """A gold entity, a predicted one, or one of each, in the `text` of the `document` with this id."""

    kind: str
    gold: Entity | None
    predicted: Entity | None
    document: str
    text: str

    @property
    def entity(self) -> Entity:
        """The entity under whose type the error counts: the gold one, if there is one."""
        entity = self.gold or self.predicted
        assert entity
        return entity

    @property
    def cell(self) -> tuple[str, str]:
        return self.gold.type if self.gold else NONE, self.predicted.type if self.predicted else NONE


@dataclass(frozen=True, repr=False)
class ErrorAnalysis(Tabular):
    """Every error, and the number of strictly `correct` entities of each type."""

    errors: list[Error]
    correct: Counter[str]

    @property
    def types(self) -> list[str]:
        return sorted({*self.correct, *(name for error in self.errors for name in error.cell)} - {NONE})

    def by_kind(self) -> DataFrame:
        counts = Counter(error.kind for error in self.errors)
        rows = ((kind, counts[kind], counts[kind] / max(counts.total(), 1)) for kind in ERROR_KINDS)
        return frame(rows, kind=str, errors=int, share=float)

    def by_type(self) -> DataFrame:
        counts = Counter((name, error.kind) for error in self.errors for name in (error.entity.type, ALL))
        rows = ((name, *(counts[name, kind] for kind in ERROR_KINDS)) for name in (*self.types, ALL))
        return frame(rows, type=str, **dict.fromkeys(ERROR_KINDS, int))

    def confusion(self) -> DataFrame:
        """Gold types in rows. The diagonal has the entities with the right label, whether or not the span is exact."""
        counts = Counter(error.cell for error in self.errors)
        counts.update({(name, name): count for name, count in self.correct.items()})
        return matrix(counts, "gold / predicted", [*self.types, NONE])

    def examples(self, kind: str | None = None, gold: str | None = None, predicted: str | None = None) -> DataFrame:
        """The errors, filtered by whichever of `kind`, `gold` type and `predicted` type are given."""
        for value, known in ((kind, ERROR_KINDS), (gold, [*self.types, NONE]), (predicted, [*self.types, NONE])):
            if value is not None and value not in known:
                raise InputError(f"expected one of {'; '.join(known)}, got {value!r}")
        return errors_frame(
            error
            for error in self.errors
            if kind in (None, error.kind) and gold in (None, error.cell[0]) and predicted in (None, error.cell[1])
        )

    def tables(self) -> dict[str, DataFrame]:
        return {"Errors": self.by_kind(), "Errors by type": self.by_type(), "Confusion": self.confusion()}

    def to_dict(self) -> dict[str, Any]:
        return {
            "kinds": {kind: count for kind, count, _ in self.by_kind().rows()},
            "types": self.by_type().to_dicts(),
            "confusion": self.confusion().to_dicts(),
        }


def analyze_errors(gold: Iterable[Document], predicted: Iterable[Document]) -> ErrorAnalysis:
    """Put each entity that is not strictly right into exactly one error."""
    errors: list[Error] = []
    correct: Counter[str] = Counter()
    for number, (gold_document, predicted_document) in enumerate(paired(gold, predicted), start=1):
        missed, spurious = _by_place(gold_document), _by_place(predicted_document)
        for place in missed.keys() & spurious.keys():
            right = min(len(missed[place]), len(spurious[place]))
            correct[place.type] += right
            del missed[place][:right], spurious[place][:right]
        found = [
            Error(*error, name_of(gold_document, number), gold_document.text) for error in _errors(missed, spurious)
        ]
        errors += sorted(found, key=lambda error: reading_order(error.entity))
    return ErrorAnalysis(errors, correct)


def errors_frame(errors: Iterable[Error]) -> DataFrame:
    rows = (
        (
            error.document,
            error.entity.start,
            error.entity.end,
            error.kind,
            *(value for e in (error.gold, error.predicted) for value in ((e.type, _line(e)) if e else (None, None))),
            error.predicted and error.predicted.score,
            in_context(error.text, error.entity.start, error.entity.end),
        )
        for error in errors
    )
    sides = dict.fromkeys(("gold_type", "gold_text", "predicted_type", "predicted_text"), str)
    return frame(rows, document=str, start=int, end=int, kind=str, **sides, score=float, context=str)


def _line(entity: Entity) -> str:
    return " ".join(entity.text.split())


def _by_place(document: Document) -> dict[Place, list[Entity]]:
    entities = defaultdict(list)
    for place, entity in zip(places_of(document), document.entities, strict=True):
        entities[place].append(entity)
    return entities


def _errors(
    missed: dict[Place, list[Entity]], spurious: dict[Place, list[Entity]]
) -> Iterator[tuple[str, Entity | None, Entity | None]]:
    """Pair missed entities with spurious ones that overlap them, and yield (kind, gold, predicted).

    Entities of the same type are paired first, as in the relaxed score, because nested entities of different types
    overlap even when both are right.
    """
    for name in sorted({place.type for place in missed}):
        fragments_by_side = (
            [p.fragments for p in side if p.type == name for _ in side[p]] for side in (missed, spurious)
        )
        for first, second in overlapping_pairs(*fragments_by_side):
            yield WRONG_SPAN, missed[Place(first, name)].pop(), spurious[Place(second, name)].pop()
    unpaired = [place for place, entities in spurious.items() if entities]
    pairs = [(a, b) for a in missed if missed[a] for b in unpaired if shared_length(a.fragments, b.fragments)]
    for gold_place, predicted_place in sorted(pairs, key=lambda pair: (-_overlap_share(*pair), pair)):
        while missed[gold_place] and spurious[predicted_place]:
            kind = WRONG_LABEL if gold_place.fragments == predicted_place.fragments else WRONG_LABEL_AND_SPAN
            yield kind, missed[gold_place].pop(), spurious[predicted_place].pop()
    yield from ((FALSE_NEGATIVE, entity, None) for entities in missed.values() for entity in entities)
    yield from ((FALSE_POSITIVE, None, entity) for entities in spurious.values() for entity in entities)


def _overlap_share(first: Place, second: Place) -> float:
    return shared_length(first.fragments, second.fragments) / sum(
        end - start for start, end in first.fragments + second.fragments
    )
