"""The experiments of Báez et al., with their figures beside ours. The defaults are their settings and resources.

Finished runs are kept in OUTPUT and unfinished ones checkpointed there, so the same command resumes.
"""

import random
from enum import StrEnum
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated, Any

import typer
from experiments import FOLDS, Resources, Run, results
from scipy.stats import ttest_rel

BEST = "Word+Char+Flair"
TABLE_6 = {
    "Word+Char+Flair+BERT": (79.90, 78.13, 79.01),
    "Word+Char+BERT": (79.72, 78.83, 79.27),
    BEST: (80.24, 80.30, 80.27),
    "Word+Char": (77.75, 78.29, 78.02),
    "Word": (76.59, 74.84, 75.71),
    "Layered": (77.0, 72.12, 74.48),
}
TABLE_7 = {
    "Abbreviation": (93.65, 95.07, 94.35),
    "Body_Part": (85.91, 87.01, 86.46),
    "Disease": (82.65, 83.19, 82.92),
    "Family_Member": (96.55, 87.50, 91.80),
    "Finding": (62.31, 62.13, 62.22),
    "Medication": (87.21, 81.52, 84.27),
    "Procedure": (72.96, 69.46, 71.17),
}
TABLE_8 = {BEST: (79.81, 0.469, 79.16, 80.66), "Layered": (73.20, 0.752, 72.16, 74.65)}
MEASURES = ("precision", "recall", "f1")


class Experiment(StrEnum):
    TABLES_6_AND_7 = "6"
    TABLE_8 = "8"
    SEARCH = "search"


def main(
    data: Path,
    output: Path,
    run: Annotated[list[Experiment] | None, typer.Option(help="By default, Tables 6 (with 7) and 8.")] = None,
    vectors: str = "embeddings/cwlce.vec",
    forward_lm: str = "es-forward",
    backward_lm: str = "es-backward",
    bert: str = "dccuchile/bert-base-spanish-wwm-cased",
    epochs: Annotated[int | None, typer.Option(help="In place of 100 for MSEN and 20 for the baseline.")] = None,
    optimizer: Annotated[str | None, typer.Option(help="In place of SGD for MSEN and Adam for the baseline.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="In place of 0.1 and 0.001.")] = None,
    trials: Annotated[int, typer.Option(help="Of the random search, for each of the two models.")] = 20,
    with_bert: Annotated[bool, typer.Option("--with-bert/--without-bert", help="Table 6's two slowest rows.")] = True,
    workers: Annotated[int, typer.Option(help="Runs side by side.")] = 1,
) -> None:
    wanted = run or [Experiment.TABLES_6_AND_7, Experiment.TABLE_8]
    changes = {"max_epochs": epochs, "optimizer": optimizer, "learning_rate": learning_rate}
    budget = {name: value for name, value in changes.items() if value}
    runs = {}
    if Experiment.TABLES_6_AND_7 in wanted:
        runs |= {model: Run(model, budget) for model in TABLE_6 if with_bert or "BERT" not in model}
    if Experiment.TABLE_8 in wanted:
        runs |= {f"{model}-fold-{n}": Run(model, budget, fold=n) for model in TABLE_8 for n in range(FOLDS)}
    if Experiment.SEARCH in wanted:
        runs |= {f"{model}-trial-{n}": trial(model, n, budget) for model in TABLE_8 for n in range(trials)}
    scores = results(runs, Resources(str(data), vectors, (forward_lm, backward_lm), bert), output, workers)
    print(f"Embeddings: {vectors}, {forward_lm}, {backward_lm}, {bert}. Other than the paper's: {budget or 'nothing'}.")
    if Experiment.TABLES_6_AND_7 in wanted:
        print_beside(
            "Table 6", {model: scores[model]["micro"] for model in reversed(TABLE_6) if model in runs}, TABLE_6
        )
        print_beside(f"Table 7, {BEST}", scores[BEST]["types"], TABLE_7)
    if Experiment.TABLE_8 in wanted:
        print_folds({model: [f1(scores[f"{model}-fold-{n}"]) for n in range(FOLDS)] for model in TABLE_8})
    if Experiment.SEARCH in wanted:
        searched = sorted((name for name in runs if "-trial-" in name), key=lambda name: -f1(scores[name]))
        rows = [
            (name, f"{f1(scores[name]):.2f}", {**runs[name].settings, **runs[name].config}, runs[name].character_size)
            for name in searched
        ]
        print_table("Random search, on dev", ["Trial", "F1", "Settings", "Character size"], rows)


def trial(model: str, number: int, budget: dict[str, Any]) -> Run:
    """A draw from the ranges of Table 1; the learning rate is uniform in its logarithm."""
    draw = random.Random(number)
    settings = {
        "max_epochs": draw.randint(20, 100),
        "optimizer": draw.choice(["sgd", "adam", "adamw"]),
        "batch_size": draw.randint(8, 32),
        "learning_rate": round(10 ** draw.uniform(-4, -1), 6),
    }
    config = {
        "dropout": round(draw.uniform(0.2, 0.8), 2),
        "layers": draw.randint(1, 3),
        "hidden_size": draw.randint(128, 512),
    }
    return Run(model, settings | budget, config, draw.randint(20, 50), scored_on="dev")


def f1(scores: dict[str, Any]) -> float:
    return 100 * scores["micro"]["strict"]["f1"]


def print_beside(title: str, ours: dict[str, Any], theirs: dict[str, tuple[float, ...]]) -> None:
    rows = [
        [name, *(f"{value:.2f}" for value in (*(100 * scores["strict"][key] for key in MEASURES), *theirs[name]))]
        for name, scores in ours.items()
        if name in theirs
    ]
    print_table(title, ["", "P", "R", "F1", "Paper's P", "Paper's R", "Paper's F1"], rows)


def print_folds(ours: dict[str, list[float]]) -> None:
    rows = [
        [model, *(f"{value:.2f}" for value in (mean(folds), stdev(folds), min(folds), max(folds), *TABLE_8[model]))]
        for model, folds in ours.items()
    ]
    columns = ["Mean", "SD", "Min", "Max"]
    print_table("Table 8", ["", *columns, *(f"Paper's {name}" for name in columns)], rows)
    print(f"\nPaired t-test: p = {ttest_rel(*ours.values()).pvalue:.1e} (the paper: 8.8e-09)")


def print_table(title: str, header: list[str], rows: list[Any]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    typer.run(main)
