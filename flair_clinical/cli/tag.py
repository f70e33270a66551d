from pathlib import Path
from typing import Annotated

import typer

from ..display import document_text
from ..errors import InputError
from ..formats import check_output, read_documents
from ..records import Document
from .shared import DEFAULT_MODEL, ModelOption, load_tagger


def tag(
    source: Annotated[
        Path | None, typer.Argument(metavar="[INPUT]", help="A .txt, .jsonl or .conll file, or a folder of them.")
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to tag, in place of INPUT. May be repeated.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl or .conll file, or a BRAT folder (no extension).")
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
) -> None:
    """Find the nested entities in texts."""
    if (source is None) == (not text):
        raise InputError('give either an INPUT file or folder, or --text "..."')
    if output:
        check_output(output, source)
    documents = read_documents(source, annotations=False) if source else [Document(item) for item in text or []]
    tagger = load_tagger(model)
    from ..pipeline import tag_to_file, tagged

    if output:
        tag_to_file(tagger, documents, output)
    else:
        for number, document in enumerate(tagged(tagger, documents)):
            print("\n" * bool(number) + document_text(document))
