from pathlib import Path
from typing import Annotated

import typer

from ..formats import check_output
from ..runtime.imports import import_flair
from .shared import (
    DEFAULT_MODEL,
    AbbreviationsOption,
    ColumnOption,
    CorrectionsOption,
    EncodingOption,
    IdColumnOption,
    ModelOption,
    SheetOption,
    TableArgument,
    TerminologyOption,
    WorkersOption,
    check_tables,
)


def report(
    table: TableArgument,
    output: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", help="An .html, .xlsx, .csv or .parquet file, or a folder. Repeatable."),
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    by: Annotated[str | None, typer.Option(help="The column to group by; by default, the specialty.")] = None,
    date_column: Annotated[str | None, typer.Option(help="The date of entry; by default, F_ENTRADA.")] = None,
    month_first: Annotated[
        bool | None,
        typer.Option("--month-first/--day-first", help="How to read 01/02; by default, as other dates show."),
    ] = None,
    cut_off: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Count waits up to this day; by default, the latest entry.")
    ] = None,
    previous: Annotated[Path | None, typer.Option(help="An earlier list, to see who entered and who left.")] = None,
    previous_sheet: Annotated[str | None, typer.Option(help="Its sheet; by default, as --sheet.")] = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    terminology: TerminologyOption = None,
    abbreviations: AbbreviationsOption = None,
    corrections: CorrectionsOption = None,
    examples: Annotated[bool, typer.Option(help="List the referrals; leave them out to share the report.")] = True,
    language: Annotated[str, typer.Option("--language", "--lang", help="es or en.")] = "es",
    workers: WorkersOption = None,
) -> None:
    """Report who is on a waiting list, for what and for how long."""
    from ..waiting_list.report_names import check_report_name
    from ..waiting_list.waits import cut_off_date
    from ..waiting_list.wording import Language

    Language.of(language)
    day = cut_off_date(cut_off)
    for path in output or []:
        for source in filter(None, (table, previous, terminology, abbreviations, corrections)):
            check_output(check_report_name(path), source, any_format=True)
    check_tables(table, previous, corrections, terminology, abbreviations)
    import_flair()
    from ..waiting_list import counting

    found = counting.report(
        table,
        model,
        column=column,
        id_column=id_column,
        by=by,
        date_column=date_column,
        month_first=month_first,
        cut_off=day,
        previous=previous,
        previous_sheet=previous_sheet,
        sheet=sheet,
        encoding=encoding,
        terminology=terminology,
        abbreviations=abbreviations,
        corrections=corrections,
        examples=examples,
        workers=workers,
    )
    for path in output or []:
        found.save(path, language)
    if not output:
        print(found.text(language))
