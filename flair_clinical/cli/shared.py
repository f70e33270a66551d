"""What several commands have in common."""

from pathlib import Path
from typing import Annotated

import typer

from ..formats import ToolFormat

DEFAULT_MODEL = "es-referrals"
DEFAULT_DIALOG_MODEL = "zh-symptoms"
CORPUS_HELP = "A BRAT folder; or a file or folder of CoNLL, JSON Lines, an annotation tool's export, or dialogs."
MODEL_HELP = "A shipped name, a model file, a training folder or a Hugging Face id."

TableArgument = Annotated[Path, typer.Argument(help="A .csv, .tsv, .xlsx, .xls, .ods or .parquet file of referrals.")]
ModelOption = Annotated[str, typer.Option("--model", "-m", help=MODEL_HELP)]
TokenizerOption = Annotated[str, typer.Option(help="A spaCy language code or pipeline, to cut raw text into tokens.")]
ColumnOption = Annotated[str | None, typer.Option(help="A table's text column; by default, SOSPECHA_DIAG or the like.")]
IdColumnOption = Annotated[str | None, typer.Option(help="A table's id column; by default, SIGTE_ID or id.")]
SheetOption = Annotated[str | None, typer.Option(help="A workbook's sheet; by default, the one with the text column.")]
EncodingOption = Annotated[str | None, typer.Option(help="The input's encoding, such as cp850, if not recognised.")]
TerminologyOption = Annotated[Path | None, typer.Option(help="A table of codes and titles, in place of ICD-10.")]
AbbreviationsOption = Annotated[Path | None, typer.Option(help="A table of abbreviations and their expansions.")]
CorrectionsOption = Annotated[Path | None, typer.Option(help="A table of texts and codes that overrides the coder.")]
FormatOption = Annotated[
    ToolFormat | None,
    typer.Option("--format", case_sensitive=False, help="The tool to write for; only doccano's .jsonl needs it."),
]
TextsOption = Annotated[
    Path | None, typer.Option(help="The texts that were tagged, for a corrected table of entities.")
]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes for a large input; by default, one a core.")]


def check_tables(*paths: Path | None) -> None:
    """A mistyped name should not wait for Flair to be imported."""
    from ..formats.tables import check_table_file

    for path in filter(None, paths):
        check_table_file(path)
