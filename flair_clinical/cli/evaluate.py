from pathlib import Path
from typing import Annotated, Any

import typer

from ..display import dialog_scores_text, save_evaluation, scores_text, tables_text
from ..evaluation import analyze_errors, bootstrap_intervals, compare_predictions
from ..formats import Split, holds_dialogs, read_dialog_splits, read_splits, split_to_score
from ..pipeline.loading import load_dialog_tagger
from ..pipeline.predictions import Predictor, predict
from ..runtime.errors import InputError
from .corpus_work import FoldOption, JsonOption, PredictionsOption, check_page, print_json
from .shared import CORPUS_HELP, DEFAULT_DIALOG_MODEL, DEFAULT_MODEL, MODEL_HELP, TextsOption


def evaluate(
    corpus: Annotated[Path, typer.Argument(help=CORPUS_HELP)],
    model: Annotated[
        str | None, typer.Option("--model", "-m", help=f"{MODEL_HELP} By default, the shipped one that fits.")
    ] = None,
    predictions: PredictionsOption = None,
    texts: TextsOption = None,
    split: Annotated[
        Split | None, typer.Option(case_sensitive=False, help="By default test, else dev, else all that there is.")
    ] = None,
    fold: FoldOption = None,
    errors: Annotated[
        bool, typer.Option("--errors", help="Count the five kinds of error, and confused types.")
    ] = False,
    intervals: Annotated[bool, typer.Option("--intervals", help="Give each F1 a 95% bootstrap interval.")] = False,
    compare_model: Annotated[str | None, typer.Option(help="A second model, for a paired test.")] = None,
    compare_file: Annotated[
        Path | None, typer.Option("--compare-predictions", help="Second predictions, for a paired test.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="An .html page that also shows each text with an error.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model or its predictions on annotated texts, by type and by nesting, or a model on annotated dialogs."""
    first = Predictor.of(model, predictions, "--model or --predictions") or Predictor(DEFAULT_MODEL)
    second = Predictor.of(compare_model, compare_file, "--compare-model or --compare-predictions")
    check_page(output, corpus, predictions, compare_file, texts)
    if not texts and holds_dialogs(corpus):
        if predictions or fold or errors or intervals or second or output:
            raise InputError(f"{corpus}: holds dialogs, which take only --model, --split and --json")
        _evaluate_dialogs(corpus, model or DEFAULT_DIALOG_MODEL, split, as_json)
        return
    sources = [first, second] if second else [first]
    gold, (predicted, *others) = predict(
        split_to_score(read_splits(corpus, texts=texts), split, corpus), corpus, sources, fold
    )
    found, scores = predicted.documents, predicted.scores(gold)
    more: dict[str, Any] = {}
    if intervals:
        more["intervals"] = bootstrap_intervals(gold, found)
    if others:
        more["comparison"] = compare_predictions(gold, found, others[0].documents)
    if errors or output:
        analysis = analyze_errors(gold, found)
        if output:
            save_evaluation([scores, *more.values()], analysis, gold, found, output)
        more["errors"] = analysis
    if as_json:
        print_json(scores.to_dict() | {name: result.to_dict() for name, result in more.items()})
    elif not output:
        print("\n\n".join([scores_text(scores), *map(tables_text, more.values())]))


def _evaluate_dialogs(corpus: Path, model: str, split: Split | None, as_json: bool) -> None:
    conversations = split_to_score(read_dialog_splits(corpus), split, corpus)
    tagger = load_dialog_tagger(model)
    from ..pipeline import score_dialog_tagger

    scores = score_dialog_tagger(tagger, conversations)
    if as_json:
        print_json(scores.to_dict())
    else:
        print(dialog_scores_text(scores))
