from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from .. import pipeline
from ..display import document_text
from ..formats import check_output, texts_to_tag
from ..pipeline.loading import load_tagger, load_users_coder
from ..runtime.errors import InputError
from .shared import (
    DEFAULT_MODEL,
    AbbreviationsOption,
    ColumnOption,
    CorrectionsOption,
    EncodingOption,
    FormatOption,
    IdColumnOption,
    ModelOption,
    SheetOption,
    TerminologyOption,
    WorkersOption,
)


def tag(
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="A table; or a .txt, .jsonl or .conll file, or a folder of them."),
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to tag, in place of INPUT. May be repeated.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .jsonl, .conll, .csv, .tsv, .xlsx, .parquet, .json or .spacy file, or a BRAT folder.",
        ),
    ] = None,
    tool: FormatOption = None,
    model: ModelOption = DEFAULT_MODEL,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    keep: Annotated[list[str] | None, typer.Option(help="A table's column to copy to the output. Repeatable.")] = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    terminology: TerminologyOption = None,
    abbreviations: AbbreviationsOption = None,
    corrections: CorrectionsOption = None,
    workers: WorkersOption = None,
) -> None:
    """Find the nested entities in texts, with their codes, statuses, subtypes, attributes and relations."""
    if (source is None) == (not text):
        raise InputError('give either an INPUT file or folder, or --text "..."')
    if tool and not output:
        raise InputError("--format needs an output; name one with -o")
    if output:
        for read in (source, terminology, abbreviations, corrections):
            check_output(output, read, format=tool)
    documents, kept = texts_to_tag(
        source or text or [], column=column, id_column=id_column, keep=keep, sheet=sheet, encoding=encoding
    )
    coder = load_users_coder(terminology, abbreviations, corrections, column)
    tagger = load_tagger(model).with_coder(coder) if coder else load_tagger(model)
    with closing(pipeline.tagged(tagger, documents, workers)) as results:
        if output:
            pipeline.write_tagged(results, output, kept, coder, tool)
        else:
            for number, document in enumerate(results):
                print("\n" * bool(number) + document_text(document))
