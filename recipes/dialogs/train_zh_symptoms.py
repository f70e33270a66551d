"""Train `zh-symptoms`: fine-tuned BERTs and small taggers learn the material, and teach one small student.

docs/dialog-results.md says what DATA must hold. It wants a GPU. Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path

import typer
from material import Material
from skip_gram import skip_gram_vectors

import flair_clinical as fc
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import varied_dialogs

SYNTHETIC = 6000
SMALL_TEACHERS, BERT_TEACHERS = 2, 2
# The threshold was chosen for F1 on CMDD's dev tenth.
CONFIG = fc.DialogConfig(threshold=0.4)
STUDENT = replace(CONFIG, dropout=0.05, word_dropout=0.02)
SETTINGS = fc.TrainingSettings(max_epochs=8, batch_size=16, learning_rate=3e-3, pretrained_learning_rate=5e-5)


def main(
    data: Path,
    output: Path,
    epochs: int = SETTINGS.max_epochs,
    copies: int = 4,
    synthetic: int = SYNTHETIC,
    transformer: str = "google-bert/bert-base-chinese",
) -> None:
    material, settings = Material(data), replace(SETTINGS, max_epochs=epochs)
    corpus, vectors = material.training_corpus(synthetic), skip_gram_vectors(data, material.cmdd, 128, output)
    resources = BERT_TEACHERS * [{"transformer": transformer}] + SMALL_TEACHERS * [{"vectors": [vectors]}]
    teachers = [
        trained(corpus, CONFIG, own, replace(settings, seed=seed), output / f"teacher-{seed}")
        for seed, own in enumerate(resources, start=1)
    ]
    student = fc.new_dialog_tagger(corpus, STUDENT, [vectors])
    fc.distill_dialogs(teachers, student, corpus, output, unlabelled(material, copies), 0, settings)
    fc.calibrate(student, corpus.conversations["dev"])
    student.save(output / MODEL_FILE, half_precision=True)


def trained(corpus, config, resources, settings, folder) -> fc.ClinerDialogTagger:
    if (folder / MODEL_FILE).exists():
        return fc.ClinerDialogTagger.load(folder)
    tagger = fc.new_dialog_tagger(corpus, config, seed=settings.seed, **resources)
    fc.train(tagger, corpus, folder, settings)
    return tagger


def unlabelled(material: Material, copies: int) -> list[fc.Conversation]:
    """Varied copies of the real training dialogs, for the teachers to label."""
    cmdd = material.cmdd.conversations["train"]
    return [*varied_dialogs(cmdd, copies), *varied_dialogs(material.mdcfnpc("train"), 1)]


if __name__ == "__main__":
    typer.run(main)
