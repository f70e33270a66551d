from pathlib import Path
from typing import Annotated

import typer

from ..display import document_text, view
from ..formats import read_texts
from .corpus_work import TEXTS_HELP, check_page


def show(
    corpus: Annotated[Path, typer.Argument(help=TEXTS_HELP)],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="An .html page.")] = None,
) -> None:
    """Show annotated or tagged texts with their nested entities, attributes and relations."""
    check_page(output, corpus)
    documents = read_texts(corpus)
    if output:
        view(documents).save(output)
    else:
        print("\n\n".join(map(document_text, documents)))
