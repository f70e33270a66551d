from pathlib import Path
from typing import Annotated

import typer

from ..display import plot_distributions, plot_nesting, save_page, tables_text
from ..evaluation import corpus_statistics
from ..evaluation.folding import folded, parent_types, types_in
from ..evaluation.statistics import Grouping
from ..formats import read_texts
from ..runtime.errors import InputError
from .corpus_work import TEXTS_HELP, FoldOption, JsonOption, check_page, print_json


def stats(
    corpus: Annotated[Path, typer.Argument(help=TEXTS_HELP)],
    by: Annotated[
        str | None, typer.Option(help="Group by `folder`, such as train and test, or by this key of each JSON line.")
    ] = None,
    groups: Annotated[Path | None, typer.Option(help="Group by a table with the columns id and group.")] = None,
    fold: FoldOption = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="An .html page, with plots.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Count a corpus's texts, entities, nesting, attributes and relations, in all and by group."""
    if by and groups:
        raise InputError("give either --by or --groups")
    check_page(output, corpus, groups)
    documents = read_texts(corpus)
    documents, grouping = folded(documents, parent_types(fold, types_in(documents), corpus)), _grouping(by, groups)
    try:
        statistics = corpus_statistics(documents, grouping)
    except InputError as error:
        raise InputError(f"{groups or corpus}: {error}") from None
    if output:
        plots = [plot_distributions(statistics), plot_nesting(statistics)] if statistics.types else []
        save_page([statistics, *plots], output, "Corpus statistics")
    if as_json:
        print_json(statistics.to_dict())
    elif not output:
        print(tables_text(statistics))


def _grouping(by: str | None, table: Path | None) -> Grouping | None:
    if table:
        from ..formats.tables import read_groups

        return read_groups(table)
    if by == "folder":
        return lambda document: str(document.id).rpartition("/")[0]
    return (lambda document: document.metadata.get(by)) if by else None
