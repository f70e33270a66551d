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
    """Pair documents in the order given. Each loses the entity types that were not annotated in the other."""
    for gold_document, predicted_document in _with_same_texts(gold, predicted, _SIDES):
        yield _comparable(gold_document, predicted_document), _comparable(predicted_document, gold_document)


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
    for number, (gold_document, predicted_document) in enumerate(zip_longest(gold, predicted), start=1):
        if gold_document is None or predicted_document is None:
            raise _missing_document_error(
                name_of(gold_document or predicted_document, number), sides[::-1] if gold_document is None else sides
            )
        if gold_document.text != predicted_document.text:
            raise InputError(
                f"document {name_of(gold_document, number)} has different texts in {sides[0]} and {sides[1]}, "
                f"from character {len(commonprefix([gold_document.text, predicted_document.text]))}"  # noqa: RUF071
            )
        yield gold_document, predicted_document


def aligned(first: Sequence[Document], second: Sequence[Document], sides: Sequence[str] = _SIDES) -> list[Document]:
    """Return `second` in the order of `first`, matched by id.

    If no ids match, the folder that all of a side's ids share is ignored. A side without ids is matched by its numbers
    from 1, or else taken in the order given.
    """
    first_by_id, second_by_id = _by_id(first), _by_id(second)
    if first_by_id.keys().isdisjoint(second_by_id):
        first_by_id, second_by_id = _by_id(first, in_folder=True), _by_id(second, in_folder=True)
    if first_by_id.keys().isdisjoint(second_by_id) and (_is_only_numbered(first) or _is_only_numbered(second)):
        return [match for _, match in _with_same_texts(first, second, sides)]
    for documents, other, names in ((first_by_id, second_by_id, sides), (second_by_id, first_by_id, sides[::-1])):
        for number, (key, document) in enumerate(documents.items(), start=1):
            if key not in other:
                raise _missing_document_error(name_of(document, number), names)
    return [match for _, match in _with_same_texts(first, (second_by_id[key] for key in first_by_id), sides)]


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


def _missing_document_error(name: str, sides: Sequence[str]) -> InputError:
    return InputError(f"document {name} is in {sides[0]} but not in {sides[1]}")
