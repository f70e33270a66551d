"""A mention and its surroundings as rows of hashed tables. A misspelt word shares most rows with the right one."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from ..tokenization import fold
from .words import Words

# Most misspellings sound right, so runs of characters are spelt by their sound.
_SOFT_C, _SILENT = re.compile("c(?=[ei])"), re.compile(r"(?<!c)h|(?<=q)u|([a-z])(?=\1)")
_SOUND_ALIKE = str.maketrans("zxvjykq", "ssbgicc")
_MOST_WORDS = 24
_PAIR_WEIGHT = 0.5
# The tokens next to a mention may say its kind, and the others around it say the specialty.
_NEAR_BEFORE, _NEAR_AFTER, _FAR = 2, 4, 32
_NEAR_WEIGHT = 0.4


class Bag(NamedTuple):
    """Hashes of features, and the weight of each."""

    hashes: np.ndarray
    weights: np.ndarray


class Bags(NamedTuple):
    """Several bags end to end, as `embedding_bag` takes them."""

    hashes: Tensor
    starts: Tensor
    weights: Tensor

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> Bags:
        hashes, weights = zip(*bags, strict=True)
        sizes = np.fromiter(map(len, hashes), np.int64, len(bags))
        return cls.of_sizes(np.concatenate(hashes), sizes, np.concatenate(weights))

    @classmethod
    def of_sizes(cls, hashes: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> Bags:
        return cls(*map(torch.from_numpy, (hashes, sizes.cumsum() - sizes, weights)))


class Surroundings(NamedTuple):
    """Where mentions stand in texts that are laid end to end.

    `tokens` (all tokens,) are indices into `word_hashes`, which `start_hashes` makes. `places` (mentions, 4) has, in
    tokens, the start of the mention's text, the mention's first and stop, and the end of the text.
    """

    word_hashes: np.ndarray
    tokens: np.ndarray
    places: np.ndarray

    def part(self, mentions: slice) -> Surroundings:
        return self._replace(places=self.places[mentions])

    def are_alone(self) -> list[bool]:
        """Whether each mention is all of its text, but for a full stop or a dash."""
        text_first, first, stop, text_stop = self.places.T
        return (first - text_first + text_stop - stop <= 1).tolist()

    def bags(self) -> Bags:
        text_first, first, stop, text_stop = self.places.T[:, :, None]
        before, after = first - 1 - np.arange(_FAR), stop + np.arange(_FAR)
        near = np.hstack([before[:, :_NEAR_BEFORE], after[:, :_NEAR_AFTER]])
        positions = np.hstack([near, before, after])
        is_token = (text_first <= positions) & (positions < text_stop)
        # Each place next to the mention has rows of its own, and the far ones share theirs.
        slots = np.minimum(np.arange(positions.shape[1]), near.shape[1])
        far_weights = np.maximum(is_token[:, near.shape[1] :].sum(1, keepdims=True), 1) ** -0.5
        weights = np.where(slots < near.shape[1], _NEAR_WEIGHT, far_weights).astype(np.float32)
        hashes = self.word_hashes[self.tokens.take(positions, mode="clip")] + slots
        return Bags.of_sizes(hashes[is_token], is_token.sum(1), weights[is_token])


def wording_bag(words: Words) -> Bag:
    """Each word with its runs of characters, and each pair of words that are near each other, in either order."""
    words = words[:_MOST_WORDS]
    if len(words) <= 1:
        return _word_bag("".join(words))
    near = chain(pairwise(words), zip(words, words[2:], strict=False))
    pairs = _hashes(f"{left} {right}" if left < right else f"{right} {left}" for left, right in near)
    hashes, weights = zip(*map(_word_bag, words), (pairs, np.full(len(pairs), _PAIR_WEIGHT, np.float32)), strict=True)
    return Bag(np.concatenate(hashes), np.concatenate(weights))


@lru_cache(maxsize=50_000)
def _word_bag(word: str) -> Bag:
    bracketed = f"<{word}>"
    sounds = _SILENT.sub("", _SOFT_C.sub("s", bracketed)).translate(_SOUND_ALIKE)
    runs = [sounds[start : start + size] for size in (3, 4, 5) for start in range(len(sounds) - size + 1)]
    hashes = _hashes([f"1{bracketed}", f"{bracketed}2", *runs])
    return Bag(hashes, np.full(len(hashes), len(hashes) ** -0.5, np.float32))


def _hashes(features: Iterable[str]) -> np.ndarray:
    return np.array([crc32(feature.encode(errors="replace")) for feature in features], np.int64)


def start_hashes(words: Sequence[str]) -> np.ndarray:
    """A word of the context counts by its first letters."""
    return np.fromiter(map(_start_hash, words), np.int64, len(words))


def _start_hash(word: str) -> int:
    return crc32(fold(word)[:5].encode(errors="replace"))
