from pathlib import Path
from typing import Annotated

import typer

from ..formats import check_output
from ..formats.suffixes import WRITTEN_TABLES
from ..runtime.errors import InputError
from ..runtime.imports import import_flair
from .shared import (
    DEFAULT_MODEL,
    AbbreviationsOption,
    ColumnOption,
    CorrectionsOption,
    EncodingOption,
    ModelOption,
    SheetOption,
    TableArgument,
    TerminologyOption,
    WorkersOption,
    check_tables,
)


def code(
    table: TableArgument,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx or .parquet file.")] = None,
    model: ModelOption = DEFAULT_MODEL,
    column: ColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    corrections: CorrectionsOption = None,
    terminology: TerminologyOption = None,
    abbreviations: AbbreviationsOption = None,
    workers: WorkersOption = None,
) -> None:
    """Give back a table of referrals, row for row, with the ICD-10 code of each one's principal diagnosis."""
    if output and output.suffix.lower() not in WRITTEN_TABLES:
        raise InputError(f"{output}: a coded table is written as {', '.join(WRITTEN_TABLES)}")
    for source in filter(None, (table, corrections, terminology, abbreviations)) if output else ():
        check_output(output or source, source)
    check_tables(table, corrections, terminology, abbreviations)
    import_flair()
    from ..coding.term_files import load_coder
    from ..formats.tables import TableOptions
    from ..waiting_list.coded_table import CodedTable

    options = TableOptions(column, sheet=sheet, encoding=encoding)
    coded = CodedTable(table, model, options, load_coder(terminology, abbreviations, corrections, column), workers)
    if output:
        coded.save(output)
    else:
        for text in coded.texts():
            print(text)
