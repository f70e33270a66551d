"""Train `zh-symptoms`: unlike teachers learn nine tenths of CMDD's train folder, and teach one student.

The last tenth chooses the epochs. docs/results.md says what DATA must hold. Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path

import typer
from skip_gram import other_dialogs, skip_gram_vectors

import flair_clinical as fc
from flair_clinical.embeddings import VectorTable
from flair_clinical.models.locate import MODEL_FILE

TEACHERS = [
    fc.DialogConfig(),
    fc.DialogConfig(encoder="lstm", hidden_size=192, layers=1),
    fc.DialogConfig(layers=5, memory=True, word_dropout=0.03),
    fc.DialogConfig(hidden_size=192, layers=3, dropout=0.2),
]
STUDENT = fc.DialogConfig(dropout=0.05, word_dropout=0.02)
# Chosen for F1 on the held-out tenth.
THRESHOLD = 0.4


def main(data: Path, output: Path, epochs: int = 6, copies: int = 3) -> None:
    corpus = fc.CmddCorpus(data / "dialogs/cmdd")
    vectors = skip_gram_vectors(data, corpus, 128, output)
    teachers = [teacher(seed, corpus, vectors, output, epochs) for seed in range(1, len(TEACHERS) + 1)]
    student = fc.new_dialog_tagger(corpus, STUDENT, [vectors])
    settings = fc.TrainingSettings(max_epochs=epochs, batch_size=4)
    fc.distill_dialogs(teachers, student, corpus, output, other_dialogs(data), copies, settings)
    student.config = replace(STUDENT, threshold=THRESHOLD)
    fc.calibrate(student, corpus.conversations["dev"])
    student.save(output / MODEL_FILE, half_precision=True)


def teacher(seed: int, corpus: fc.CmddCorpus, vectors: VectorTable, output: Path, epochs: int) -> fc.ClinerDialogTagger:
    folder = output / f"teacher-{seed}"
    if not (folder / MODEL_FILE).exists():
        tagger = fc.new_dialog_tagger(corpus, TEACHERS[seed - 1], [vectors], seed=seed)
        fc.train(tagger, corpus, folder, fc.TrainingSettings(max_epochs=epochs, batch_size=4, seed=seed))
    return fc.ClinerDialogTagger.load(folder)


if __name__ == "__main__":
    typer.run(main)
