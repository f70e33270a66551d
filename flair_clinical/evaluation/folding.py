"""Count fine types as their parents."""

from collections.abc import Iterable, Mapping, Sequence

from ..records import Document
from ..runtime.errors import InputError


def parent_types(fold: Sequence[str] | None, types: Iterable[str], corpus: object) -> dict[str, str]:
    """Read the `--fold` arguments, each of which must name some of `types`."""
    parents: dict[str, str] = {}
    for argument in fold or []:
        fine, _, parent = map(str.strip, argument.partition("="))
        if not (fine and parent):
            raise InputError(f"--fold expects FINE=PARENT, as in Sign_or_Symptom=Finding, got {argument!r}")
        parents |= dict.fromkeys(map(str.strip, fine.split(",")), parent)
    if absent := parents.keys() - set(types):
        raise InputError(f"{corpus}: has no type {min(absent)} to fold; mind its letter case")
    return parents


def types_in(documents: Iterable[Document]) -> set[str]:
    return {entity.type for document in documents for entity in document.entities}


def folded(documents: Iterable[Document], parents: Mapping[str, str]) -> list[Document]:
    return [document.fold_types(parents) for document in documents]


def parents_in(documents: Iterable[Document]) -> dict[str, str]:
    """Map each subtype in the documents to its entity's type."""
    return {entity.subtype: entity.type for document in documents for entity in document.entities if entity.subtype}
