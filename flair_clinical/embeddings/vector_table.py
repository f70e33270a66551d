"""Pretrained word vectors, read from gensim or spaCy and looked up by folded word."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..runtime.errors import InputError
from ..tokenization import fold, load_spacy
from .gensim_extra import gensim_models

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from spacy.language import Language


@dataclass(frozen=True, eq=False)
class VectorTable:
    """`keys` (words,) are the sorted 64-bit hashes of folded words, and `rows` (words,) their places in `vectors`.

    Hashes load at once, where half a million strings would take a second to put in a dictionary.
    """

    keys: np.ndarray
    rows: np.ndarray
    vectors: np.ndarray

    @classmethod
    def read(cls, source: str | Path | KeyedVectors | Language) -> VectorTable:
        """Read a `.vec`, `.txt`, `.bin` or `.kv` file, a spaCy pipeline by name or folder, or either one in memory."""
        if isinstance(source, str | Path):
            path = Path(source)
            is_file = path.is_file() or (path.suffix.lower() in (".vec", ".txt", ".bin", ".kv", ".gz"))
            source = _load_gensim(path) if is_file else load_spacy(str(source))
        if not hasattr(source, "lang"):
            keyed: Any = getattr(source, "wv", source)
            return cls.from_words(((str(word), row) for row, word in enumerate(keyed.index_to_key)), keyed.vectors)
        strings, vectors = source.vocab.strings, source.vocab.vectors
        if not vectors.key2row:
            name = f"{source.lang}_{source.meta['name']}"
            raise InputError(f"{name}: this spaCy pipeline has no table of word vectors; use an md or lg pipeline")
        return cls.from_words(((strings[key], row) for key, row in vectors.key2row.items()), vectors.data)

    @classmethod
    def from_words(cls, words_and_rows: Iterable[tuple[str, int]], vectors: np.ndarray) -> VectorTable:
        """Of the spellings that fold to one word the first is kept, which in published files is the commonest."""
        pairs = np.array([(_key(fold(word)), row) for word, row in words_and_rows], dtype=np.int64).reshape(-1, 2)
        if not len(pairs):
            raise InputError("the word vectors hold no word")
        all_keys, all_rows = pairs.T
        keys, firsts = np.unique(all_keys, return_index=True)
        used, rows = np.unique(all_rows[firsts], return_inverse=True)
        return cls(keys, rows.astype(np.int32), np.asarray(vectors, dtype=np.float32)[used])

    def rows_of(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row in `vectors`, or -1."""
        keys = np.array([_cached_key(fold(word)) for word in words], dtype=np.int64)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.rows[places], -1)

    def standardized(self, size: int | None = None) -> VectorTable:
        """Centre the vectors, keep their `size` principal components, and scale each to suit an LSTM's input."""
        vectors = self.vectors - self.vectors.mean(0)
        if size is not None and size < vectors.shape[1]:
            vectors = vectors @ np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
        spread = np.sqrt(np.square(vectors).mean(1, keepdims=True))
        return replace(self, vectors=0.5 * vectors / spread.clip(min=1e-6))


def _key(word: str) -> int:
    digest = blake2b(word.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


_cached_key = lru_cache(maxsize=100_000)(_key)


def _load_gensim(path: Path) -> KeyedVectors:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    keyed_vectors = gensim_models(f"{path}: reading a file of word vectors").KeyedVectors
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if suffix == ".kv":
            return keyed_vectors.load(str(path))
        return keyed_vectors.load_word2vec_format(str(path), binary=suffix == ".bin")
    except (ValueError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(
            f"{path}: not word vectors; expected word2vec's text format (.vec), its binary format (.bin) "
            "or gensim's KeyedVectors (.kv)"
        ) from error
