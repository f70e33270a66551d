"""Train the unlike taggers that teach `es-referrals`, into OUTPUT/teachers. They want a GPU.

Run the same command again to resume.
"""

from pathlib import Path
from typing import Annotated, NamedTuple

import flair
import typer
from adapt_transformer import adapted
from flair.embeddings import TransformerWordEmbeddings
from material import Material

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import with_swapped_mentions


class Teacher(NamedTuple):
    """One with a BiLSTM also reads word vectors and spelling. Without `all_labels`, it learns train alone."""

    kind: type[fc.NestedTagger]
    config: dict[str, float]
    seed: int
    has_transformer: bool = True
    epochs: int = 4
    learning_rate: float = 2e-3
    all_labels: bool = True


OVER_TRANSFORMER = {"hidden_size": 256, "layers": 1, "dropout": 0.25}
ALONE = {"hidden_size": 256, "dropout": 0.4, "word_dropout": 0.15}
TEACHERS = {
    "xlm-r": Teacher(
        fc.MultiSingleEntityTagger, {"layers": 0, "dropout": 0.1, "word_dropout": 0}, 1, learning_rate=1e-3
    ),
    "xlm-r-bilstm": Teacher(fc.MultiSingleEntityTagger, OVER_TRANSFORMER, 2),
    "xlm-r-spans": Teacher(fc.SpanTagger, OVER_TRANSFORMER, 3),
    "bilstm": Teacher(fc.MultiSingleEntityTagger, ALONE, 4, has_transformer=False, epochs=8, learning_rate=5e-3),
}
# Not a teacher: it is there to compare with the paper, which had no other labels.
ON_TRAIN_ALONE = {"xlm-r-on-train": TEACHERS["xlm-r-bilstm"]._replace(epochs=8, all_labels=False)}


def main(
    data: Path,
    output: Path,
    name: Annotated[list[str] | None, typer.Option(help="By default, all but xlm-r-on-train.")] = None,
) -> None:
    material = Material(data, output)
    for wanted in name or TEACHERS:
        trained_teacher(wanted, material)


def trained_teacher(name: str, material: Material) -> fc.NestedTagger:
    folder, teacher = material.output / "teachers" / name, (TEACHERS | ON_TRAIN_ALONE)[name]
    if (folder / MODEL_FILE).exists():
        return fc.NestedTagger.load(folder)
    train = material.train
    if teacher.all_labels:
        train = [*material.real, *with_swapped_mentions(material.extra, seed=teacher.seed), *material.made_up]
    corpus = fc.DocumentCorpus({"train": train, "dev": material.dev}, parent_types=WAITING_LIST_PARENT_TYPES)
    config = fc.TaggerConfig(**teacher.config, parent_types=WAITING_LIST_PARENT_TYPES)
    embeddings = material.word_vectors() if config.layers else []
    if teacher.has_transformer:
        embeddings.append(TransformerWordEmbeddings(adapted(material), fine_tune=True, subtoken_pooling="mean"))
    flair.set_seed(teacher.seed)
    embeddings += [fc.WordShapeEmbeddings(), *([fc.HashedSubwordEmbeddings()] if config.layers else [])]
    tagger = teacher.kind(embeddings, corpus.entity_types, config)
    settings = fc.TrainingSettings(
        learning_rate=teacher.learning_rate, batch_size=64, max_epochs=teacher.epochs, seed=teacher.seed
    )
    fc.train(tagger, corpus, folder, settings)
    return tagger


if __name__ == "__main__":
    typer.run(main)
