"""Train `zh-symptoms`: it takes over its teacher's encoder, and learns to read window by window in two rounds.

The teacher labels CMDD and varied copies of it. It misreads chains of questions, so the synthetic dialogs and MDCFNPC
keep their own labels alone. docs/results.md says what DATA must hold. Run the same command again to resume.
"""

from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import flair
import typer
from chains import synthetic_dialogs
from dialog_material import Material
from teacher import trained_teacher

import flair_clinical as fc
from flair_clinical.datasets.base import SplitCorpus
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import varied_dialogs
from flair_clinical.training.dialog_distillation import taught
from flair_clinical.training.distillation import GOLD_SHARE


class Round(NamedTuple):
    """One pass, over new copies and new synthetic dialogs."""

    seed: int
    copies: int
    learning_rate: float


ROUNDS = [Round(seed=1, copies=2, learning_rate=2.5e-3), Round(seed=2, copies=4, learning_rate=2e-3)]
# The threshold was chosen for F1 on CMDD's dev tenth.
CONFIG = fc.DialogConfig(dropout=0.05, word_dropout=0.02, threshold=0.4)


def main(data: Path, output: Path, teacher_epochs: int = 6, synthetic: int = 16_000) -> None:
    material = Material(data)
    teacher = trained_teacher(data, material.cmdd, output / "teacher", teacher_epochs)
    student, weights = new_student(teacher, material), []
    for step in ROUNDS:
        folder = output / f"round-{step.seed}"
        if not (folder / MODEL_FILE).exists():
            settings = fc.TrainingSettings(
                max_epochs=1, batch_size=20, learning_rate=step.learning_rate, seed=step.seed
            )
            fc.train(student, lessons(teacher, student, material, step, synthetic), folder, settings)
        student = fc.ClinerDialogTagger.load(folder)
        weights.append(deepcopy(student.state_dict()))
    # The mean of the rounds' weights does better on dev than either round.
    student.load_state_dict({name: sum(own[name] for own in weights) / len(weights) for name in weights[0]})
    fc.calibrate(student, material.cmdd.conversations["dev"])
    student.save(output / MODEL_FILE, half_precision=True)


def new_student(teacher: fc.ClinerDialogTagger, material: Material) -> fc.ClinerDialogTagger:
    """It has every weight of the teacher's that it has a place for, and its further items come last."""
    flair.set_seed(1)
    items = [*teacher.items, *sorted(material.items)]
    student = fc.ClinerDialogTagger(deepcopy(list(teacher.encoder.embeddings.parts)), items, CONFIG)
    weights = student.state_dict()
    for name, weight in teacher.state_dict().items():
        if name in weights:
            weights[name][: len(weight)] = weight
    return student


def lessons(teacher, student, material: Material, step: Round, synthetic: int) -> SplitCorpus:
    cmdd = material.cmdd.conversations["train"]
    train = [
        *2 * taught([teacher], student, cmdd, GOLD_SHARE),
        *taught([teacher], student, varied_dialogs(cmdd, step.copies, step.seed)),
        *map(fc.Dialog, [*material.mdcfnpc("train"), *synthetic_dialogs(material.frames, synthetic, step.seed)]),
    ]
    return SplitCorpus({"train": train, "dev": list(material.cmdd.dev)}, "zh-symptoms")


if __name__ == "__main__":
    typer.run(main)
