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
    write_dialogs,
    write_documents,
)
from ..runtime.collector import lasting_objects
from ..tokenization import Tokenizer
from .shared import CORPUS_HELP, TokenizerOption


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help=CORPUS_HELP)],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .jsonl or .conll file, or a BRAT folder (no extension).")
    ],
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
) -> None:
    """Convert between BRAT, CoNLL and JSON Lines, counting what the output cannot hold."""
    conll = ConllOptions(layout, bioes, Tokenizer(tokenizer))
    check_output(output, source, conll)
    # Writing CoNLL imports spaCy and holds the whole corpus.
    with lasting_objects() if output_format(output, conll) == "conll" else nullcontext():
        if transcripts or holds_dialogs(source):
            write_dialogs(stream_dialogs(source), output, conll, keep_partial=True)
        else:
            write_documents(stream_documents(source), output, conll, keep_partial=True)
