"""The texts that the scripts here train on."""

from pathlib import Path
from typing import Annotated

import typer

from flair_clinical import read_documents

Sources = Annotated[list[Path], typer.Argument(help="Files or folders of anything that `tag` reads.")]
ByLine = Annotated[bool, typer.Option(help="Take each line of a text as a document.")]


def texts_in(sources: list[Path], by_line: bool) -> list[str]:
    texts = [document.text for source in sources for document in read_documents(source, annotations=False)]
    return [line for text in texts for line in text.splitlines()] if by_line else texts
