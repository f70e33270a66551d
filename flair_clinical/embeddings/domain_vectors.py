"""Train word vectors on one's own text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..runtime.errors import InputError
from ..tokenization import Tokenizer, fold, frequent_words
from .gensim_extra import gensim_models

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# gensim reads no further into a sentence.
_LONGEST_SENTENCE = 10_000


def train_word_vectors(
    texts: Iterable[str],
    size: int = 100,
    epochs: int = 10,
    min_documents: int = 5,
    tokenizer: Tokenizer | None = None,
    seed: int = 1,
) -> KeyedVectors:
    """Skip-gram vectors with subwords, for the folded words of at least `min_documents` different texts.

    It runs on one thread, because with more the seed would not repeat.
    """
    models = gensim_models("training word vectors")
    tokenizer = tokenizer or Tokenizer()
    documents = list(dict.fromkeys(tuple(fold(text[start:end]) for start, end in tokenizer(text)) for text in texts))
    frequent = frequent_words(documents, min_documents)
    if not frequent:
        raise InputError(f"no word is in {min_documents} different texts; give more text")
    sentences = [
        words[start : start + _LONGEST_SENTENCE]
        for words in documents
        for start in range(0, len(words), _LONGEST_SENTENCE)
    ]
    model = models.FastText(
        sentences,
        vector_size=size,
        sg=1,
        min_count=2,
        min_n=4,
        max_n=5,
        bucket=500_000,
        epochs=epochs,
        workers=1,
        seed=seed,
    )
    # A lone accent folds to a space, which a `.vec` file cannot hold.
    words = [word for word in model.wv.index_to_key if word in frequent and word.split() == [word]]
    vectors = models.KeyedVectors(size)
    vectors.add_vectors(words, model.wv[words])
    return vectors
