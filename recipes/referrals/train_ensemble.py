"""Train unlike taggers on the labels of the paper's train split alone. Run the same command again to resume."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import flair
import typer
from flair.embeddings import TransformerWordEmbeddings
from material import Material
from tokenizers import normalizers

import flair_clinical as fc
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.training.augmentation import with_swapped_mentions


class Member(NamedTuple):
    """`copies` of the train split, with swapped mentions, are added to it. The `transformer` is frozen."""

    seed: int
    epochs: int
    copies: int = 0
    config: fc.TaggerConfig = fc.TaggerConfig()
    transformer: str | None = None


MEMBERS = {
    "plain": Member(seed=1, epochs=12),
    "swapped": Member(seed=3, epochs=3, copies=3),
    "regularised": Member(seed=5, epochs=9, copies=1, config=fc.TaggerConfig(dropout=0.45, word_dropout=0.15)),
    "minilm": Member(seed=4, epochs=10, transformer="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
    "xlm-r": Member(seed=6, epochs=10, transformer="FacebookAI/xlm-roberta-base"),
}


def main(data: Path, output: Path) -> None:
    material = Material(data, output)
    for name in MEMBERS:
        trained_member(name, material)


def trained_member(name: str, material: Material) -> fc.NestedTagger:
    member, folder = MEMBERS[name], material.output / "ensemble" / name
    if not (folder / MODEL_FILE).exists():
        train = [*material.train, *with_swapped_mentions(material.train, member.copies, member.seed)]
        corpus = fc.DocumentCorpus({"train": train, "dev": material.dev})
        embeddings = material.word_vectors()
        flair.set_seed(member.seed)
        embeddings += [
            fc.HashedSubwordEmbeddings(48),
            fc.CharacterBiLSTMEmbeddings(folded=True),
            fc.WordShapeEmbeddings(),
        ]
        embeddings += [uncased(member.transformer)] if member.transformer else []
        # As the members that taught the shipped model were trained.
        config = replace(member.config, normalize=False)
        tagger = fc.MultiSingleEntityTagger(embeddings, corpus.entity_types, config)
        fc.train(tagger, corpus, folder, fc.TrainingSettings(max_epochs=member.epochs, seed=member.seed))
    return fc.NestedTagger.load(folder)


def uncased(name: str) -> TransformerWordEmbeddings:
    """Many referrals are in capitals, which a cased vocabulary cuts to pieces."""
    embeddings = TransformerWordEmbeddings(name, layers="6,8,10", subtoken_pooling="mean", fine_tune=False)
    tokenizer = embeddings.tokenizer.backend_tokenizer
    tokenizer.normalizer = normalizers.Sequence([*filter(None, [tokenizer.normalizer]), normalizers.Lowercase()])
    return embeddings


if __name__ == "__main__":
    typer.run(main)
