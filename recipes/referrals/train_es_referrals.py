"""Train `es-referrals`: one fast student of the teachers. Run the same command again to resume."""

from dataclasses import replace
from pathlib import Path

import flair
import typer
from material import SEED, STATEMENTS, Material
from statements import FAMILY_FRAMES, statements
from train_teachers import TEACHERS, trained_teacher

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import varied_texts

# Chosen on dev: F1 is level from here up to 0.5, while ever more findings are lost, and their negations with them.
THRESHOLD = 0.35


def main(data: Path, output: Path, hidden_size: int = 96, epochs: int = 6, copies: int = 5) -> None:
    material = Material(data, output)
    teachers = fc.Ensemble([trained_teacher(name, material) for name in TEACHERS])
    corpus = student_corpus(material)
    student = new_student(material, corpus, hidden_size)
    fc.distill(teachers, student, corpus, output, unlabelled_texts(material, copies), 0, student_settings(epochs))
    finish(student, material)


def student_corpus(material: Material) -> fc.DocumentCorpus:
    """Only the raw referrals and the statements have attributes and relations, so there are more of those."""
    with_details = [
        *2 * material.raw_with_adjectives,
        *statements(material.raw, STATEMENTS, SEED + 1),
        *statements(material.raw, STATEMENTS, SEED, FAMILY_FRAMES),
    ]
    train = material.real + material.made_up + material.disease_statements(STATEMENTS, SEED + 1) + with_details
    return fc.DocumentCorpus({"train": train, "dev": material.raw_dev}, parent_types=WAITING_LIST_PARENT_TYPES)


def unlabelled_texts(material: Material, copies: int) -> list[str]:
    real = [document.fold_types(WAITING_LIST_PARENT_TYPES) for document in material.real]
    return [
        *varied_texts(real, copies, SEED),
        *varied_texts(real, copies, SEED + 1, material.donors()),
        *material.short_diagnoses(),
        *material.icd_titles(),
        *material.short_prose(),
    ]


def new_student(material: Material, corpus: fc.DocumentCorpus, hidden_size: int) -> fc.MultiSingleEntityTagger:
    embeddings = material.word_vectors()
    flair.set_seed(SEED)
    embeddings += [fc.HashedSubwordEmbeddings(64, 60_000), fc.WordShapeEmbeddings()]
    config = fc.TaggerConfig(
        hidden_size=hidden_size,
        dropout=0.05,
        word_dropout=0.03,
        parent_types=corpus.parent_types,
        scheme=corpus.scheme,
        status_attributes={},
    )
    return fc.MultiSingleEntityTagger(embeddings, corpus.entity_types, config)


def student_settings(epochs: int) -> fc.TrainingSettings:
    return fc.TrainingSettings(learning_rate=8e-3, batch_size=256, max_epochs=epochs, seed=SEED)


def finish(student: fc.NestedTagger, material: Material) -> None:
    student.config = replace(student.config, threshold=THRESHOLD)
    fc.calibrate(student, material.raw_dev)
    student.save(material.output / MODEL_FILE, half_precision=True)


if __name__ == "__main__":
    typer.run(main)
