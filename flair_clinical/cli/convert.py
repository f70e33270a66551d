from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..formats import (
    ConllLayout,
    ConllOptions,
    check_output,
    holds_dialogs,
    output_format,
    stream_dialogs,
    stream_documents,
    texts_to_tag,
    write_dialogs,
    write_documents,
)
from ..runtime.collector import lasting_objects
from ..runtime.errors import InputError
from ..tokenization import Tokenizer
from .shared import (
    CORPUS_HELP,
    ColumnOption,
    EncodingOption,
    FormatOption,
    IdColumnOption,
    SheetOption,
    TextsOption,
    TokenizerOption,
)


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help=CORPUS_HELP)],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A .jsonl, .conll, .json (Label Studio) or .spacy file, or a BRAT folder (no extension).",
        ),
    ],
    tool: FormatOption = None,
    layout: Annotated[
        ConllLayout,
        typer.Option(
            case_sensitive=False,
            help="CoNLL with a column for each level or type, stacked tags, or a folder with a file for each type.",
        ),
    ] = ConllLayout.LEVELS,
    bioes: Annotated[bool, typer.Option("--bioes", help="Write BIOES tags in place of IOB2.")] = False,
    tokenizer: TokenizerOption = "es",
    transcripts: Annotated[bool, typer.Option("--transcripts", help="Read .txt files as dialogs.")] = False,
    texts: TextsOption = None,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Convert between BRAT, CoNLL, JSON Lines and annotation tools' files, counting what the output cannot hold."""
    conll = ConllOptions(layout, bioes, Tokenizer(tokenizer))
    for read in (source, texts):
        check_output(output, read, conll, format=tool)
    table_options = {"column": column, "id_column": id_column, "sheet": sheet, "encoding": encoding}
    if any(table_options.values()) and not texts:
        raise InputError("--column, --id-column, --sheet and --encoding are for a table given with --texts")
    originals = texts_to_tag(texts, **table_options)[0] if texts else None
    # Writing these imports spaCy and holds the whole corpus.
    with lasting_objects() if output_format(output, conll) in ("conll", "spacy") else nullcontext():
        if not texts and (transcripts or holds_dialogs(source)):
            if tool:
                raise InputError(f"{source}: holds dialogs, and --format is for texts")
            write_dialogs(stream_dialogs(source), output, conll, keep_partial=True)
        else:
            write_documents(stream_documents(source, texts=originals), output, conll, keep_partial=True, format=tool)
