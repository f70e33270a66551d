import json
from pathlib import Path
from typing import Annotated

import typer

from ..display import dialog_scores_text, scores_text
from ..formats import Split, holds_dialogs, read_dialog_splits, read_splits, split_to_score
from .shared import CORPUS_HELP, DEFAULT_DIALOG_MODEL, DEFAULT_MODEL, MODEL_HELP, load_dialog_tagger, load_tagger


def evaluate(
    corpus: Annotated[Path, typer.Argument(help=CORPUS_HELP)],
    model: Annotated[
        str | None, typer.Option("--model", "-m", help=f"{MODEL_HELP} By default, the shipped one that fits.")
    ] = None,
    split: Annotated[
        Split | None, typer.Option(case_sensitive=False, help="By default test, else dev, else all that there is.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a model on annotated texts, strict and relaxed by type, or on annotated dialogs."""
    if holds_dialogs(corpus):
        conversations = split_to_score(read_dialog_splits(corpus), split, corpus)
        dialog_tagger = load_dialog_tagger(model or DEFAULT_DIALOG_MODEL)
        from ..pipeline import score_dialog_tagger

        dialog_scores = score_dialog_tagger(dialog_tagger, conversations)
        values, table = dialog_scores.to_dict(), dialog_scores_text(dialog_scores)
    else:
        documents = split_to_score(read_splits(corpus), split, corpus)
        tagger = load_tagger(model or DEFAULT_MODEL)
        from ..pipeline import score_tagger

        scores = score_tagger(tagger, documents)
        values, table = scores.to_dict(), scores_text(scores)
    print(json.dumps(values, indent=2) if as_json else table)
