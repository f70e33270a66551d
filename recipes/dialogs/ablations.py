"""What the memory and the window attention are worth: take one or both out of a model, and train what links are
left to make up for it. The model's reading of each window stays as it is.

Finished runs are kept in OUTPUT, so the same command resumes.
"""

from pathlib import Path
from statistics import mean

import typer
from dialog_material import Material
from frozen_reader import encoded, with_links
from runs import is_done, keep_scores, print_table, scores_by_name, scores_on

import flair_clinical as fc
from flair_clinical.datasets.base import SplitCorpus

ABLATIONS = {
    "full": {},
    "no-memory": {"memory": False},
    "no-window-attention": {"following_windows": False},
    "neither": {"memory": False, "following_windows": False},
}
ROWS = ["mentions", "mentions in updated dialogs", "dialog record", "changed mentions", "changed record"]


def main(
    data: Path, output: Path, model: str = "zh-symptoms", runs: int = 3, passes: int = 2, synthetic: int = 4000
) -> None:
    material, start = Material(data), fc.ClinerDialogTagger.load(model)
    corpus, held_out = material.training_corpus(synthetic), material.held_out("test")
    known = encoded(start, corpus.train)
    # The passes are one epoch, so that every run is scored at its end.
    repeated = SplitCorpus({"train": passes * list(corpus.train), "dev": list(corpus.dev)}, corpus.name)
    for name, seed in ((name, seed) for seed in range(1, runs + 1) for name in ABLATIONS):
        if not is_done(folder := output / f"{name}-{seed}"):
            tagger = with_links(start, known, ABLATIONS[name])
            settings = fc.TrainingSettings(max_epochs=1, batch_size=16, learning_rate=3e-3, seed=seed)
            fc.train(tagger, repeated, folder, settings)
            keep_scores(scores_on(tagger, held_out), folder)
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
