"""What the commands that study annotated texts have in common."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..display import check_page_name
from ..errors import InputError
from ..evaluation import aligned
from ..formats import check_output, holds_dialogs, read_documents
from ..formats.splits import splits_of
from ..records import Document

TEXTS_HELP = "A BRAT folder, or a file or folder of CoNLL or JSON Lines."
FoldOption = Annotated[
    list[str] | None, typer.Option(metavar="FINE[,FINE]=PARENT", help="Count some types as another. Repeatable.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
PredictionsOption = Annotated[Path | None, typer.Option(help="The same texts, already tagged, in place of a model.")]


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
    """The folding that predictions show by their subtypes."""
    return {entity.subtype: entity.type for document in documents for entity in document.entities if entity.subtype}


def read_texts(path: Path) -> list[Document]:
    if holds_dialogs(path):
        raise InputError(f"{path}: holds dialogs, and this is for texts; `convert` turns dialogs into a BRAT folder")
    if not (documents := read_documents(path)):
        raise InputError(f"{path}: holds no document")
    return documents


def read_predictions(path: Path, gold: Sequence[Document], corpus: Path) -> list[Document]:
    """The predictions for `gold`, in its order. Those for a corpus's other splits are passed over."""
    documents, wanted = read_texts(path), set(splits_of(gold))
    documents = [d for d, split in zip(documents, splits_of(documents), strict=True) if split in wanted] or documents
    # Not every format keeps ids.
    if [document.text for document in documents] == [document.text for document in gold]:
        return documents
    return aligned(gold, documents, (str(corpus), str(path)))


def check_page(path: Path | None, *sources: Path | None) -> None:
    if path:
        for source in sources:
            check_output(check_page_name(path), source, any_format=True)


def print_json(values: Mapping[str, Any]) -> None:
    print(json.dumps(values, indent=2))
