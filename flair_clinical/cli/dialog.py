from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from ..display import conversation_text
from ..display.pages import is_page
from ..formats import check_output, parse_transcript, stream_dialogs, write_dialogs
from ..pipeline.loading import load_dialog_tagger
from ..runtime.errors import InputError, Losses
from .shared import DEFAULT_DIALOG_MODEL, ModelOption, WorkersOption


def dialog(
    source: Annotated[
        Path | None, typer.Argument(metavar="[INPUT]", help="A .txt transcript, a .jsonl or .json file, or a folder.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="A transcript, in place of INPUT.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl file, an .html page that shows attention, or a BRAT folder."),
    ] = None,
    model: ModelOption = DEFAULT_DIALOG_MODEL,
    workers: WorkersOption = None,
) -> None:
    """Find the entities in dialogs, their states, and each dialog's record."""
    if (source is None) == (text is None):
        raise InputError('give either an INPUT file or folder, or --text "..."')
    to_page = output is not None and is_page(output)
    if output:
        check_output(output, source, any_format=to_page)
    losses = Losses()
    conversations = stream_dialogs(source, annotations=False) if source else [parse_transcript(text or "", losses)]
    losses.report("--text")
    tagger = load_dialog_tagger(model)
    from ..pipeline import explain_to_file, tagged_dialogs

    if output and to_page:
        explain_to_file(tagger, conversations, output)
        return
    with closing(tagged_dialogs(tagger, conversations, workers)) as results:
        if output:
            write_dialogs(results, output, keep_partial=True)
        else:
            for number, conversation in enumerate(results):
                print("\n" * bool(number) + conversation_text(conversation))
