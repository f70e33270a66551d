"""Line up two annotations of the same texts, or name the first place where they differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from os.path import commonprefix

from ..records import Document
from ..runtime.errors import InputError

_SIDES = ("the gold documents", "the predicted documents")


def name_of(document: Document, number: int) -> str:
    """A document's id, or else its number from 1."""
    return str(number if document.id is None else document.id)


def paired(gold: Iterable[Document], predicted: Iterable[Document]) -> Iterator[tuple[Document, Document]]:
    """Pair documents in the order given, each without the types that were not looked for in the other."""
    for truth, guess in _with_same_texts(gold, predicted, _SIDES):
        yield _comparable(truth, guess), _comparable(guess, truth)


def _comparable(document: Document, other: Document) -> Document:
    if not other.annotated_types:
        return document
    kept = {n: entity for n, entity in enumerate(document.entities) if entity.type in other.annotated_types}
    moved = {old: new for new, old in enumerate(kept)}
    relations = [
        replace(relation, head=moved[relation.head], tail=moved[relation.tail])
        for relation in document.relations
        if relation.head in kept and relation.tail in kept
    ]
    return replace(document, entities=list(kept.values()), relations=relations)


def _with_same_texts(
    gold: Iterable[Document], predicted: Iterable[Document], sides: Sequence[str]
) -> Iterator[tuple[Document, Document]]:
    for number, (truth, guess) in enumerate(zip_longest(gold, predicted), start=1):
        if truth is None or guess is None:
            raise _lacking(name_of(truth or guess, number), sides[::-1] if truth is None else sides)
        if truth.text != guess.text:
            raise InputError(
                f"document {name_of(truth, number)} has different texts in {sides[0]} and {sides[1]}, "
                f"from character {len(commonprefix([truth.text, guess.text]))}"  # noqa: RUF071
            )
        yield truth, guess


def aligned(first: Sequence[Document], second: Sequence[Document], sides: Sequence[str] = _SIDES) -> list[Document]:
    """`second` in the order of `first`, by id. A folder that holds all of one side's documents does not count.

    A side without ids is matched by its numbers from 1, or else taken in the order given.
    """
    wanted, given = _by_id(first), _by_id(second)
    if wanted.keys().isdisjoint(given):
        wanted, given = _by_id(first, in_folder=True), _by_id(second, in_folder=True)
    if wanted.keys().isdisjoint(given) and (_is_only_numbered(first) or _is_only_numbered(second)):
        return [guess for _, guess in _with_same_texts(first, second, sides)]
    for own, other, names in ((wanted, given, sides), (given, wanted, sides[::-1])):
        for number, (key, document) in enumerate(own.items(), start=1):
            if key not in other:
                raise _lacking(name_of(document, number), names)
    return [guess for _, guess in _with_same_texts(first, (given[key] for key in wanted), sides)]


def _is_only_numbered(documents: Sequence[Document]) -> bool:
    """Readers number the documents that have no id."""
    return all(name_of(document, number) == str(number) for number, document in enumerate(documents, start=1))


def _by_id(documents: Sequence[Document], in_folder: bool = False) -> dict[tuple[str, int], Document]:
    """Documents that share an id are told apart by their order."""
    names = [name_of(document, number) for number, document in enumerate(documents, start=1)]
    skipped = commonprefix(names).rfind("/") + 1 if in_folder else 0  # noqa: RUF071
    seen: Counter[str] = Counter()
    found = {}
    for name, document in zip(names, documents, strict=True):
        seen[name] += 1
        found[name[skipped:], seen[name]] = document
    return found


def _lacking(name: str, sides: Sequence[str]) -> InputError:
    return InputError(f"document {name} is in {sides[0]} but not in {sides[1]}")
