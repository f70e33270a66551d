"""What the memory and the window attention are worth: train `zh-symptoms`' network with each off, without teachers.

Finished runs are kept in OUTPUT, so the same command resumes.
"""

from dataclasses import replace
from pathlib import Path
from statistics import mean

import typer
from dialog_material import Material
from runs import is_done, keep_scores, print_table, scores_by_name, scores_on
from skip_gram import skip_gram_vectors
from train_zh_symptoms import CONFIG, SYNTHETIC, trained

import flair_clinical as fc

SETTINGS = fc.TrainingSettings(max_epochs=8, batch_size=32, learning_rate=4e-3)
ABLATIONS = {
    "full": {},
    "no-memory": {"memory": False},
    "no-window-attention": {"following_windows": False},
    "neither": {"memory": False, "following_windows": False},
}
ROWS = ["mentions", "mentions in updated dialogs", "dialog record", "changed mentions", "changed record"]


def main(
    data: Path, output: Path, runs: int = 3, epochs: int = SETTINGS.max_epochs, synthetic: int = SYNTHETIC
) -> None:
    material = Material(data)
    corpus, vectors = material.training_corpus(synthetic), skip_gram_vectors(data, material.cmdd, 128, output)
    for name, seed in ((name, seed) for seed in range(1, runs + 1) for name in ABLATIONS):
        if not is_done(folder := output / f"{name}-{seed}"):
            settings = replace(SETTINGS, max_epochs=epochs, seed=seed)
            tagger = trained(corpus, replace(CONFIG, **ABLATIONS[name]), {"vectors": [vectors]}, settings, folder)
            keep_scores(scores_on(tagger, material.held_out("test")), folder)
    print_tables(output)


def print_tables(output: Path) -> None:
    results = scores_by_name(output, list(ABLATIONS))
    rows = [
        [
            corpus,
            row,
            scores[row]["gold"],
            *(_spread([run[corpus][row]["f1"] for run in runs]) for runs in results.values()),
        ]
        for corpus, scores in results["full"][0].items()
        for row in ROWS
        if row in scores and scores[row]["gold"]
    ]
    header = ["Corpus", "Score", "Gold", *(f"{name} ({len(runs)})" for name, runs in results.items())]
    print_table("F1: the mean of the runs (the lowest-the highest)", header, rows)


def _spread(values: list[float]) -> str:
    return f"{100 * mean(values):.1f} ({100 * min(values):.1f}-{100 * max(values):.1f})"


if __name__ == "__main__":
    typer.run(main)
