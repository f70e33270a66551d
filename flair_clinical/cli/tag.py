from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from ..display import document_text
from ..errors import InputError
from ..formats import check_output, is_table, stream_documents, write_documents
from ..records import Document
from .shared import (
    DEFAULT_MODEL,
    AbbreviationsOption,
    ColumnOption,
    EncodingOption,
    IdColumnOption,
    ModelOption,
    SheetOption,
    TerminologyOption,
    WorkersOption,
    load_tagger,
)


def tag(
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="A table; or a .txt, .jsonl or .conll file, or a folder of them."),
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to tag, in place of INPUT. May be repeated.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl, .conll, .csv, .tsv, .xlsx or .parquet file, or a BRAT folder."),
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    keep: Annotated[list[str] | None, typer.Option(help="A table's column to copy to the output. Repeatable.")] = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    terminology: TerminologyOption = None,
    abbreviations: AbbreviationsOption = None,
    workers: WorkersOption = None,
) -> None:
    """Find the nested entities in texts, with their subtypes, attributes and relations."""
    if (source is None) == (not text):
        raise InputError('give either an INPUT file or folder, or --text "..."')
    if output:
        for read in (source, terminology, abbreviations):
            check_output(output, read)
    to_table = output is not None and is_table(output)
    if (terminology or abbreviations) and not to_table:
        raise InputError(
            "--terminology and --abbreviations fill columns of a table; name one with -o, as in -o out.xlsx"
        )
    documents: Iterable[Document]
    kept: list[str] = []
    if source and is_table(source):
        from ..formats.tables import TableDocuments, TableOptions

        documents = TableDocuments(source, TableOptions(column, id_column, keep or (), sheet, encoding))
        kept = documents.kept
    elif column or id_column or keep or sheet or encoding:
        raise InputError("--column, --id-column, --keep, --sheet and --encoding are for an INPUT that is a table")
    else:
        documents = stream_documents(source, annotations=False) if source else [Document(item) for item in text or []]
    tagger = load_tagger(model)
    from ..pipeline import tagged, write_entities
    from ..waiting_list import load_terms

    with closing(tagged(tagger, documents, workers)) as results:
        if output and to_table:
            write_entities(results, output, kept, load_terms(terminology, abbreviations))
        elif output:
            write_documents(results, output, keep_partial=True)
        else:
            for number, document in enumerate(results):
                print("\n" * bool(number) + document_text(document))
