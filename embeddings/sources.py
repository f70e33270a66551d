"""What the scripts here share: the texts that they train on, and how they run."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from flair_clinical import InputError, read_documents

Sources = Annotated[list[Path], typer.Argument(help="Files or folders of anything that `tag` reads.")]
ByLine = Annotated[bool, typer.Option(help="Take each line of a text as a document.")]


def texts_in(sources: list[Path], by_line: bool) -> list[str]:
    texts = [document.text for source in sources for document in read_documents(source, annotations=False)]
    return [line for text in texts for line in text.splitlines()] if by_line else texts


def run(main: Callable[..., None]) -> None:
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("flair_clinical").setLevel(logging.INFO)
    # Typer's own tracebacks may print local variables, and with them patient text.
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
