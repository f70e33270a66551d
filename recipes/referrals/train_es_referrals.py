"""Train `es-referrals`: four of the ensemble's members go on to learn all our labels, and then teach one fast student.

Run the same command again to resume. `teach_es_referrals.py` takes the last step.
"""

from dataclasses import replace
from pathlib import Path

import flair
import typer
from material import SEED, Material, sample
from train_ensemble import MEMBERS, trained_member

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import with_swapped_mentions

# Chosen on dev: F1 is level from here up to 0.5, while ever more findings are lost, and their negations with them.
THRESHOLD = 0.35
# On a CPU, it would take longer to read the student's texts than the student takes to learn them.
SLOW_MEMBER = "xlm-r"


def main(data: Path, output: Path, epochs: int = 12, copies: int = 4) -> None:
    material = Material(data, output)
    teachers = [teacher(name, material) for name in MEMBERS if name != SLOW_MEMBER]
    corpus = corpus_of(material.train + material.extra + material.raw + material.made_up, material)
    embeddings = material.word_vectors(96, 80)
    flair.set_seed(SEED)
    embeddings += [fc.HashedSubwordEmbeddings(64), fc.WordShapeEmbeddings()]
    config = fc.TaggerConfig(
        hidden_size=128, dropout=0.1, word_dropout=0.05, parent_types=corpus.parent_types, scheme=corpus.scheme
    )
    student = fc.MultiSingleEntityTagger(embeddings, corpus.entity_types, config)
    unlabelled = material.short_diagnoses() + material.icd_titles() + sample(material.prose(), 10_000)
    settings = fc.TrainingSettings(max_epochs=epochs, batch_size=64, seed=SEED)
    fc.distill(fc.Ensemble(teachers), student, corpus, output, unlabelled, copies, settings)
    student.config = replace(config, threshold=THRESHOLD)
    fc.calibrate(student, material.raw_dev)
    student.save(output / MODEL_FILE, half_precision=True)


def teacher(name: str, material: Material) -> fc.NestedTagger:
    folder, seed = material.output / "teachers" / name, MEMBERS[name].seed
    if not (folder / MODEL_FILE).exists():
        tagger = trained_member(name, material)
        tagger.config = replace(tagger.config, parent_types=WAITING_LIST_PARENT_TYPES)
        swapped = with_swapped_mentions(material.train + material.extra, seed=seed)
        corpus = corpus_of([*material.extra, *material.raw, *material.made_up, *swapped], material)
        fc.train(tagger, corpus, folder, fc.TrainingSettings(learning_rate=3e-3, max_epochs=4, seed=seed))
    return fc.NestedTagger.load(folder)


def corpus_of(train: list[fc.Document], material: Material) -> fc.DocumentCorpus:
    return fc.DocumentCorpus({"train": train, "dev": material.raw_dev}, parent_types=WAITING_LIST_PARENT_TYPES)


if __name__ == "__main__":
    typer.run(main)
