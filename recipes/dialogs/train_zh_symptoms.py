"""Train `zh-symptoms`: fine-tuned BERTs learn the material, and teach one small student.

docs/dialog-results.md says what DATA must hold. It wants a GPU. Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from chains import recombined
from dialog_material import Material
from skip_gram import skip_gram_vectors

import flair_clinical as fc
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import varied_dialogs

# How many synthetic dialogs go with the real ones. The student gets four times as many.
SYNTHETIC = 5000
# The threshold was chosen for F1 on CMDD's dev tenth.
CONFIG = fc.DialogConfig(threshold=0.4)
TEACHERS = [replace(CONFIG, hidden_size=256, word_dropout=0.0, joined_tokens=tokens) for tokens in (400, 250, 0)]
TEACHER_SETTINGS = fc.TrainingSettings(max_epochs=5, batch_size=32, learning_rate=1e-3, pretrained_learning_rate=6e-5)
STUDENT = replace(CONFIG, dropout=0.05, word_dropout=0.02)
STUDENT_SETTINGS = fc.TrainingSettings(max_epochs=12, batch_size=96, learning_rate=5e-3)


def main(
    data: Path,
    output: Path,
    epochs: Annotated[int | None, typer.Option(help="For every model, in place of its own number.")] = None,
    copies: int = 8,
    synthetic: int = SYNTHETIC,
    transformer: str = "google-bert/bert-base-chinese",
) -> None:
    material, changes = Material(data), {"max_epochs": epochs} if epochs else {}
    corpus, teachers = material.training_corpus(synthetic), []
    for seed, config in enumerate(TEACHERS, start=1):
        settings = replace(TEACHER_SETTINGS, seed=seed, **changes)
        teachers.append(trained(corpus, config, {"transformer": transformer}, settings, output / f"teacher-{seed}"))
    student = fc.new_dialog_tagger(corpus, STUDENT, [skip_gram_vectors(data, material.cmdd, 128, output)])
    corpus, settings = material.training_corpus(4 * synthetic), replace(STUDENT_SETTINGS, **changes)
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
    """For the teachers to label: varied copies of the real training dialogs, and short chains of their questions."""
    cmdd, mdcfnpc = material.cmdd.conversations["train"], material.mdcfnpc("train")
    chains = recombined([*cmdd, *mdcfnpc], material.frames, copies * len(cmdd))
    return [*varied_dialogs(cmdd, copies), *varied_dialogs(mdcfnpc, 2), *chains]


if __name__ == "__main__":
    typer.run(main)
