"""Train a dialog tagger for Spanish, and score it on a small model-written sample.

It learns from chains of questions that are put together from `frames/es.toml`. That shows the way, and makes no
clinical model: give your own labelled dialogs as --corpus, and name your items in the frames.
"""

from pathlib import Path
from typing import Annotated

import typer
from chains import Frames, synthetic_dialogs
from markup import read_marked

import flair_clinical as fc
from flair_clinical.display import conversation_text, dialog_scores_text

SAMPLE = Path(__file__).parent / "written/spanish.txt"


def main(
    output: Path,
    corpus: Annotated[Path | None, typer.Option(help="Labelled dialogs to learn from as well.")] = None,
    synthetic: int = 3000,
    epochs: Annotated[int, typer.Option(help="With a corpus of your own, take ten or more.")] = 1,
) -> None:
    frames = Frames("es")
    splits = fc.DialogCorpus(corpus).conversations if corpus else {"train": []}
    splits["train"] += synthetic_dialogs(frames, synthetic)
    material = fc.DialogCorpus(splits, "Spanish dialogs")
    tagger = fc.new_dialog_tagger(material, fc.DialogConfig(hidden_size=64, layers=3, dropout=0.0))
    fc.train(tagger, material, output, fc.TrainingSettings(max_epochs=epochs, batch_size=12, learning_rate=4e-3))
    sample = read_marked(SAMPLE, frames.items)
    found = tagger.tag(sample)
    print(conversation_text(found[0]), dialog_scores_text(fc.score_dialogs(sample, found)), sep="\n\n")


if __name__ == "__main__":
    typer.run(main)
