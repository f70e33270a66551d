"""What a corpus holds (Báez et al., Tables 2 to 5, Figs. 7 and 8), in all and by group."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from ..records import Document, Offsets
from ..runtime.errors import InputError, Losses
from ..tokenization import covering_tokens
from .nesting import Nesting
from .pairing import name_of
from .tables import ALL, NONE, Tabular, frame, matrix
from .words import plain_tokens

if TYPE_CHECKING:
    from polars import DataFrame

Grouping = Callable[[Document], object] | Mapping[Any, object]


class _Tally:
    """The counts of one group. The histograms are keyed by type and size."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.entities: list[int] = []
        self.words: set[str] = set()
        self.annotated_tokens = 0
        self.lengths: Counter[tuple[str, int]] = Counter()
        self.per_document: Counter[tuple[str, int]] = Counter()
        self.nested: Counter[str] = Counter()
        self.discontinuous: Counter[str] = Counter()
        self.inside: Counter[tuple[str, str]] = Counter()
        self.depths: Counter[int] = Counter()
        self.subtypes: Counter[tuple[str, ...]] = Counter()
        self.attributes: Counter[tuple[str, ...]] = Counter()
        self.relations: Counter[tuple[str, ...]] = Counter()

    def add(self, document: Document, tokens: Sequence[Offsets], nesting: Nesting) -> None:
        entities = document.entities
        self.tokens.append(len(tokens))
        self.entities.append(len(entities))
        self.words.update(document.text[start:end] for start, end in tokens)
        annotated: set[int] = set()
        for place, depth in nesting.depths().items():
            count = nesting.places[place]
            token_indices = {n for fragment in place.fragments for n in covering_tokens(tokens, *fragment)}
            annotated |= token_indices
            self.lengths[place.type, len(token_indices)] += count
            self.depths[depth] += count
            self.nested[place.type] += count * (place in nesting.nested)
            self.discontinuous[place.type] += count * (len(place.fragments) > 1)
            for holder in nesting.holders[place]:
                self.inside[place.type, holder.type] += count
        self.annotated_tokens += len(annotated)
        self.per_document.update(Counter(entity.type for entity in entities).items())
        self.subtypes.update([(entity.subtype, entity.type) for entity in entities if entity.subtype])
        self.attributes.update([(name, entity.type) for entity in entities for name in entity.attributes])
        self.relations.update([(r.type, entities[r.head].type, entities[r.tail].type) for r in document.relations])


@dataclass(frozen=True, repr=False)
class CorpusStatistics(Tabular):
    """Each frame has a `group` column, in which `(all)` is the whole corpus."""

    amounts = ("mean_tokens", "sd_tokens", "mean_entities", "sd_entities")

    _groups: dict[str, _Tally]

    @property
    def groups(self) -> list[str]:
        return list(self._groups)

    @property
    def types(self) -> list[str]:
        return sorted({name for name, _ in self._groups[ALL].lengths})

    def check_group(self, group: str) -> None:
        if group not in self._groups:
            raise InputError(f"expected one of the groups {', '.join(self._groups)}, got {group!r}")

    def texts(self) -> DataFrame:
        """Tables 2, 4 and 5. Means and standard deviations are per document."""

        def row(tally: _Tally) -> tuple[Any, ...]:
            share, tokens = len(tally.tokens) / len(self._groups[ALL].tokens), sum(tally.tokens)
            return (
                len(tally.tokens),
                share,
                tokens,
                len(tally.words),
                len(tally.words) / max(tokens, 1),
                *_mean_and_sd(tally.tokens),
            )

        sizes = {"documents": int, "share": float, "tokens": int, "vocabulary": int, "lexical_diversity": float}
        return self._frame(lambda tally: [row(tally)], **sizes, mean_tokens=float, sd_tokens=float)

    def entities(self) -> DataFrame:
        """The rest of Table 2. A token in two entities counts once in `annotated_tokens`, twice in `entity_tokens`."""

        def row(tally: _Tally) -> tuple[Any, ...]:
            count, tokens = sum(tally.entities), sum(length * count for (_, length), count in tally.lengths.items())
            details = (tally.attributes.total(), tally.relations.total())
            return (
                count,
                *_mean_and_sd(tally.entities),
                tally.annotated_tokens,
                tokens,
                tally.nested.total() / max(count, 1),
                *details,
            )

        sizes = {"entities": int, "mean_entities": float, "sd_entities": float, "annotated_tokens": int}
        return self._frame(
            lambda tally: [row(tally)], **sizes, entity_tokens=int, nested=float, attributes=int, relations=int
        )

    def by_type(self) -> DataFrame:
        """Table 3. `nested` is the share that lies in another entity or holds one."""

        def rows(tally: _Tally) -> Iterable[tuple[Any, ...]]:
            for name in self.types:
                if lengths := [length for entity_type, length in tally.lengths.elements() if entity_type == name]:
                    yield (
                        name,
                        len(lengths),
                        tally.discontinuous[name],
                        tally.nested[name] / len(lengths),
                        *_mean_and_sd(lengths),
                    )

        sizes = {"entities": int, "discontinuous": int, "nested": float}
        return self._frame(rows, type=str, **sizes, mean_tokens=float, sd_tokens=float)

    def nesting_matrix(self, group: str = ALL) -> DataFrame:
        """Fig. 8: how often the row's type lies in the column's. Equal spans count both ways."""
        self.check_group(group)
        return matrix(self._groups[group].inside, "inner / outer", self.types)

    def depths(self) -> DataFrame:
        """How many entities have each depth. An entity that no longer one contains has depth 1."""
        return self._frame(lambda tally: sorted(tally.depths.items()), depth=int, entities=int)

    def entity_lengths(self) -> DataFrame:
        """Fig. 7: how many entities of each type have each length."""
        return self._frame(lambda tally: _rows(tally.lengths), type=str, tokens=int, entities=int)

    def entities_per_document(self) -> DataFrame:
        """Fig. 7: how many documents have each number of entities of a type, none included."""

        def rows(tally: _Tally) -> list[tuple[Any, ...]]:
            without = Counter({(name, 0): len(tally.tokens) for name in self.types})
            without.subtract((name, 0) for name, _ in tally.per_document.elements())
            return _rows(tally.per_document + without)

        return self._frame(rows, type=str, entities=int, documents=int)

    def subtypes(self) -> DataFrame:
        return self._frame(lambda tally: _rows(tally.subtypes), subtype=str, type=str, entities=int)

    def attributes(self) -> DataFrame:
        """Each attribute in all, and by its entity's type."""
        return self._frame(lambda tally: _with_totals(tally.attributes), attribute=str, type=str, entities=int)

    def relations(self) -> DataFrame:
        """Each relation in all, and by its entities' types."""
        return self._frame(lambda tally: _with_totals(tally.relations), relation=str, head=str, tail=str, relations=int)

    def tables(self) -> dict[str, DataFrame]:
        tables = {"Texts": self.texts(), "Entities": self.entities(), "Types": self.by_type()}
        tables |= {"Subtypes": self.subtypes(), "Attributes": self.attributes(), "Relations": self.relations()}
        tables["Depth"] = self.depths()
        if len(self._groups) == 1:
            tables = {title: table.drop("group") for title, table in tables.items()}
        for group, tally in self._groups.items():
            if tally.inside:
                tables["Nesting" if group == ALL else f"Nesting in {group}"] = self.nesting_matrix(group)
        return {title: table for title, table in tables.items() if len(table)}

    def to_dict(self) -> dict[str, Any]:
        frames = (self.texts, self.entities, self.by_type, self.subtypes, self.attributes, self.relations, self.depths)
        found = {
            make.__name__: make().to_dicts() for make in (*frames, self.entity_lengths, self.entities_per_document)
        }
        pairs = self._frame(lambda tally: _rows(tally.inside), inner=str, outer=str, entities=int)
        return found | {"nesting": pairs.to_dicts()}

    def _frame(self, rows_of: Callable[[_Tally], Iterable[Sequence[Any]]], /, **columns: type) -> DataFrame:
        rows = ((group, *row) for group, tally in self._groups.items() for row in rows_of(tally))
        return frame(rows, group=str, **columns)


def corpus_statistics(
    documents: Iterable[Document], by: Grouping | None = None, tokenizer: Callable[[str], list[Offsets]] = plain_tokens
) -> CorpusStatistics:
    """Count a corpus, in all and by group. A document that comes with tokens is not tokenized again.

    `by` is a function from a document to its group, or a mapping from ids, with or without their folders, to groups.
    """
    whole = _Tally()
    groups: dict[str, _Tally] = defaultdict(_Tally)
    listed = {str(key): group for key, group in by.items()} if isinstance(by, Mapping) else {}
    for number, document in enumerate(documents, start=1):
        parts = (document, document.tokens or tokenizer(document.text), Nesting(document))
        whole.add(*parts)
        if by is not None:
            name = name_of(document, number)
            group = by(document) if callable(by) else listed.get(name, listed.get(name.rpartition("/")[2]))
            if group == ALL:
                raise InputError(f"document {name}: {ALL} stands for the whole corpus; name its group otherwise")
            groups[NONE if group in (None, "") else str(group)].add(*parts)
    if not whole.tokens:
        raise InputError("there is no document to count")
    if groups.keys() == {NONE}:
        raise InputError("no document has a group; check the ids, the key or the folders that should give one")
    if NONE in groups:
        Losses({"documents without a group": len(groups[NONE].tokens)}).report("statistics")
    return CorpusStatistics({ALL: whole, **dict(sorted(groups.items(), key=lambda item: -len(item[1].tokens)))})


def _mean_and_sd(values: Sequence[int]) -> tuple[float, float | None]:
    return fmean(values), stdev(values) if len(values) > 1 else None


def _rows(counts: Mapping[Any, int]) -> list[tuple[Any, ...]]:
    return [(*key, count) for key, count in sorted(counts.items())]


def _with_totals(counts: Counter[tuple[str, ...]]) -> list[tuple[Any, ...]]:
    return _rows(counts + Counter((name, *[ALL] * len(types)) for name, *types in counts.elements()))
