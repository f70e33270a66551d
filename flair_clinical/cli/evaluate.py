import json
from pathlib import Path
from typing import Annotated

import typer

from ..display import scores_text
from ..formats import Split, read_gold
from .shared import CORPUS_HELP, DEFAULT_MODEL, ModelOption, load_tagger


def evaluate(
    corpus: Annotated[Path, typer.Argument(help=CORPUS_HELP)],
    model: ModelOption = DEFAULT_MODEL,
    split: Annotated[
        Split | None, typer.Option(case_sensitive=False, help="By default test, else dev, else all that there is.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a model on annotated texts, strict and relaxed, by type."""
    gold = read_gold(corpus, split)
    tagger = load_tagger(model)
    from ..pipeline import score_tagger

    scores = score_tagger(tagger, gold)
    print(json.dumps(scores.to_dict(), indent=2) if as_json else scores_text(scores))
