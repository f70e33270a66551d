"""The referrals paper's design, on stock Flair and on ours, over the same frozen embeddings.

The weights are random, which changes no time: 300-wide word vectors, and two language models as wide as Flair's.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import printable

import numpy as np
from flair.data import Corpus, Dictionary, Sentence
from flair.embeddings import CharacterEmbeddings, FlairEmbeddings, StackedEmbeddings, TokenEmbeddings
from flair.models import LanguageModel, SequenceTagger
from flair.trainers import ModelTrainer

import flair_clinical as fc
from flair_clinical.embeddings import VectorTable


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def paper_seconds(
    documents: list[fc.Document], texts: list[str], width: int, stock: bool, bfloat16: bool = False
) -> tuple[float, float]:
    """To tag `texts`, and to train on `documents` for one epoch, in which the frozen embeddings are computed too.

    Stock Flair has a tagger for each type, and so computes those once for each. It is spared saving, and ours is not.
    """
    characters = Dictionary()
    for character in printable:
        characters.add_item(character)
    words = sorted({word for document in documents for word in document.text.split()})
    vectors = np.random.default_rng(1).normal(size=(len(words), 300))
    frozen = [
        fc.WordVectors(VectorTable.from_words(zip(words, range(len(words)), strict=True), vectors)),
        *(FlairEmbeddings(LanguageModel(characters, forward, width, 1, 100)) for forward in (True, False)),
    ]
    types = sorted({entity.type for document in documents for entity in document.entities})
    with tempfile.TemporaryDirectory() as folder:
        if stock:
            parts = [_stock(name, documents, texts, frozen, characters, Path(folder, name)) for name in types]
            return sum(part[0] for part in parts), sum(part[1] for part in parts)
        tagger = fc.MultiSingleEntityTagger(
            [*frozen, fc.CharacterBiLSTMEmbeddings()], types, fc.TaggerConfig.paper(bfloat16=bfloat16)
        )
        corpus, settings = (
            fc.DocumentCorpus({"train": documents}),
            fc.TrainingSettings.paper(max_epochs=1, bfloat16=bfloat16),
        )
        return seconds(partial(tagger.tag, texts)), seconds(partial(fc.train, tagger, corpus, folder, settings))


def _stock(
    name: str,
    documents: list[fc.Document],
    texts: list[str],
    frozen: list[TokenEmbeddings],
    characters: Dictionary,
    folder: Path,
) -> tuple[float, float]:
    own = [fc.Document(d.text, [e for e in d.entities if e.type == name], tokens=d.tokens) for d in documents]
    corpus = Corpus(fc.DocumentCorpus({"train": own}).train, sample_missing_splits=False)
    tagger = SequenceTagger(
        StackedEmbeddings([*frozen, CharacterEmbeddings(characters)]),
        corpus.make_label_dictionary("ner"),
        "ner",
        hidden_size=128,
        rnn_layers=3,
        tag_format="BIO",
        # Flair's default adds a wide layer that ours lacks, and would be slower still.
        reproject_embeddings=False,
    )
    return (
        seconds(lambda: tagger.predict([Sentence(text) for text in texts])),
        seconds(
            partial(
                ModelTrainer(tagger, corpus).train, folder, mini_batch_size=16, max_epochs=1, save_final_model=False
            )
        ),
    )
