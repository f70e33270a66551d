"""Train `zh-symptoms` on nine tenths of CMDD's train folder; the last tenth chooses the epoch.

docs/results.md says what DATA must hold. Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path

import typer
from skip_gram import skip_gram_vectors

import flair_clinical as fc


def main(data: Path, output: Path, epochs: int = 6) -> None:
    corpus = fc.CmddCorpus(data / "dialogs/cmdd")
    tagger = fc.new_dialog_tagger(corpus, vectors=[skip_gram_vectors(data, corpus, 128, output)])
    fc.train(tagger, corpus, output, fc.TrainingSettings(max_epochs=epochs, batch_size=4))
    # Chosen on the held-out tenth.
    tagger.config = replace(tagger.config, threshold=0.4)
    tagger.save(output / "model.safetensors", half_precision=True)


if __name__ == "__main__":
    typer.run(main)
