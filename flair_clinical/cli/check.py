from pathlib import Path
from typing import Annotated

import typer

from ..display import table_text
from ..evaluation import disputed_entities, inconsistent_labels
from ..evaluation.consistency import MIN_SCORE
from ..formats import check_output, read_texts
from ..formats.output import replacing
from ..formats.suffixes import WRITTEN_TABLES
from ..pipeline.predictions import Predictor, predict
from ..runtime.errors import InputError, Losses
from .corpus_work import TEXTS_HELP, FoldOption, PredictionsOption
from .shared import MODEL_HELP


def check(
    corpus: Annotated[Path, typer.Argument(help=TEXTS_HELP)],
    model: Annotated[
        str | None, typer.Option("--model", "-m", help=f"List what this model disputes instead. {MODEL_HELP}")
    ] = None,
    predictions: PredictionsOption = None,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="How sure the model must be.")] = MIN_SCORE,
    fold: FoldOption = None,
    top: Annotated[int, typer.Option(min=1, help="How many places to print.")] = 30,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx or .parquet file, for all the places.")
    ] = None,
) -> None:
    """Rank annotations for review: strings labelled in different ways, or labels that a model disputes."""
    source = Predictor.of(model, predictions, "--model or --predictions")
    if output:
        if output.suffix.lower() not in WRITTEN_TABLES:
            raise InputError(f"{output}: expected a table: {', '.join(WRITTEN_TABLES)}")
        for read in (corpus, predictions):
            check_output(output, read)
    gold = read_texts(corpus)
    if not any(document.entities for document in gold):
        raise InputError(f"{corpus}: there is no annotated entity to check")
    gold, found = predict(gold, corpus, [source] if source else [], fold)
    table = disputed_entities(gold, found[0].documents, min_score) if found else inconsistent_labels(gold)
    if output:
        from ..formats.tables import write_table

        losses = Losses()
        with replacing(output) as draft:
            write_table([table], draft, losses)
        losses.report(output)
    elif len(table):
        title = f"{'Disputed' if found else 'Inconsistent'} labels: {min(top, len(table))} of {len(table)}"
        print(table_text(title, table.columns, table.head(top).rows(), amounts=["score"]))
    else:
        print("Nothing to review.")
