from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..display import save_agreement, tables_text, view
from ..evaluation import aligned, measure_agreement
from ..evaluation.folding import folded, parent_types, types_in
from ..formats import read_texts
from ..runtime.errors import InputError
from .corpus_work import FoldOption, JsonOption, check_page, print_json


def agreement(
    folders: Annotated[
        list[Path], typer.Argument(metavar="A B [C]...", help="Each annotator's BRAT folder, or other corpus.")
    ],
    fold: FoldOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="An .html page that also shows each disagreement.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure strict and relaxed F1 by type between annotators of the same texts."""
    if len(folders) < 2:
        raise InputError("name at least two annotators' folders")
    check_page(output, *folders)
    names = [f"{path} ({number})" if folders.count(path) > 1 else str(path) for number, path in enumerate(folders, 1)]
    corpora = list(map(read_texts, folders))
    parents = parent_types(fold, types_in(chain(*corpora)), " and ".join(names))
    annotators = {name: folded(documents, parents) for name, documents in zip(names, corpora, strict=True)}
    found = measure_agreement(annotators)
    if output:
        views = {
            (a, b): view(annotators[a], aligned(annotators[a], annotators[b]), only_differences=True, sides=(a, b))
            for a, b in found.pairs
        }
        save_agreement(found, views, output)
    if as_json:
        print_json(found.to_dict())
    elif not output:
        print(tables_text(found))
