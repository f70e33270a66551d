"""Train `zh-symptoms`: fine-tuned BERTs and small taggers learn the material, and teach one small student.

docs/dialog-results.md says what DATA must hold. It wants a GPU. Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from chains import recombined
from material import Material
from skip_gram import skip_gram_vectors

import flair_clinical as fc
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import varied_dialogs

SYNTHETIC = 6000
SMALL_TEACHERS, BERT_TEACHERS = 2, 3
# The threshold was chosen for F1 on CMDD's dev tenth.
CONFIG = fc.DialogConfig(threshold=0.4)
STUDENT = replace(CONFIG, dropout=0.05, word_dropout=0.02)
SETTINGS = fc.TrainingSettings(max_epochs=10, batch_size=32, learning_rate=4e-3)
BERT_SETTINGS = replace(SETTINGS, max_epochs=5, learning_rate=1e-3, pretrained_learning_rate=6e-5)
STUDENT_SETTINGS = replace(SETTINGS, max_epochs=8, batch_size=64, learning_rate=5e-3)


def main(
    data: Path,
    output: Path,
    epochs: Annotated[int | None, typer.Option(help="For every model, in place of its own number.")] = None,
    copies: int = 8,
    synthetic: int = SYNTHETIC,
    transformer: str = "google-bert/bert-base-chinese",
) -> None:
    material, changes = Material(data), {"max_epochs": epochs} if epochs else {}
    corpus, vectors = material.training_corpus(synthetic), skip_gram_vectors(data, material.cmdd, 128, output)
    kinds = SMALL_TEACHERS * [({"vectors": [vectors]}, SETTINGS)]
    kinds += BERT_TEACHERS * [({"transformer": transformer}, BERT_SETTINGS)]
    teachers = [
        trained(corpus, CONFIG, resources, replace(settings, seed=seed, **changes), output / f"teacher-{seed}")
        for seed, (resources, settings) in enumerate(kinds, start=1)
    ]
    student = fc.new_dialog_tagger(corpus, STUDENT, [vectors])
    settings = replace(STUDENT_SETTINGS, **changes)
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
    chains = recombined([*cmdd, *mdcfnpc], material.frames, copies * len(cmdd) // 2)
    return [*varied_dialogs(cmdd, copies), *varied_dialogs(mdcfnpc, 2), *chains]


if __name__ == "__main__":
    typer.run(main)
