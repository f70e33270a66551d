"""A mention and its surroundings as rows of a hashed table, so that a misspelt word shares most rows with the right one."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from ..tokenization import unaccented
from .words import Words

_CONTEXT_WORD = re.compile(r"[a-z]+|\d")
# Most misspellings sound right, so runs of characters are spelt by their sound.
_SOFT_C, _SILENT = re.compile("c(?=[ei])"), re.compile(r"(?<!c)h|(?<=q)u|([a-z])(?=\1)")
_SOUND_ALIKE = str.maketrans("zxvjykq", "ssbgicc")
_MOST_WORDS = 24
_NEAR_CHARACTERS, _FAR_CHARACTERS = 32, 400
_PAIR_WEIGHT = 0.5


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
        return cls(*map(torch.from_numpy, (np.concatenate(hashes), sizes.cumsum() - sizes, np.concatenate(weights))))


def bag_of(features: Iterable[str], weight: float = 1.0) -> Bag:
    """Together the features have the length `weight`."""
    hashes = np.fromiter((crc32(feature.encode(errors="replace")) for feature in features), np.int64)
    return Bag(hashes, np.full(len(hashes), weight / max(len(hashes), 1) ** 0.5, np.float32))


NO_CONTEXT = bag_of(())


def wording_bag(words: Words) -> Bag:
    """Each word with its runs of characters, and each pair of words that are near each other, in either order."""
    words = words[:_MOST_WORDS]
    pairs = [f"{min(pair)} {max(pair)}" for pair in chain(pairwise(words), zip(words, words[2:], strict=False))]
    hashes, weights = zip(*map(_word_bag, words), bag_of(pairs, _PAIR_WEIGHT * len(pairs) ** 0.5), strict=True)
    return Bag(np.concatenate(hashes), np.concatenate(weights))


def context_bag(text: str, start: int, end: int) -> Bag:
    """The words next to a mention, which may say its kind, and the others around it, which say the specialty."""
    before = context_words(text[max(start - _NEAR_CHARACTERS, 0) : start])[-2:]
    after = context_words(text[end : end + _NEAR_CHARACTERS])[:4]
    near = [*(f"before {word}" for word in before), *(f"after {word}" for word in after)]
    near += [f"next {' '.join(after[:2])}"] if after else []
    # A long text is cut at the same places for all its mentions, so that they share the work.
    first = max(start // _FAR_CHARACTERS - 1, 0) * _FAR_CHARACTERS
    bags = bag_of(near), _topic_bag(text[first : first + 3 * _FAR_CHARACTERS])
    return Bag(*map(np.concatenate, zip(*bags, strict=True)))


def context_words(text: str) -> list[str]:
    return _CONTEXT_WORD.findall(unaccented(text).lower())


@lru_cache(maxsize=1)
def _topic_bag(text: str) -> Bag:
    return bag_of(
        f"topic {start}" for start in dict.fromkeys(word[:5] for word in context_words(text) if len(word) > 2)
    )


@lru_cache(maxsize=50_000)
def _word_bag(word: str) -> Bag:
    marked = f"<{word}>"
    sounds = _SILENT.sub("", _SOFT_C.sub("s", marked)).translate(_SOUND_ALIKE)
    runs = [sounds[start : start + size] for size in (3, 4, 5) for start in range(len(sounds) - size + 1)]
    return bag_of([f"1{marked}", f"{marked}2", *runs])
