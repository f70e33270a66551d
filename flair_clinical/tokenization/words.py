"""Spellings of a word that should count as one."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import regex

# Combining accents, zero-width characters, controls and halves of emoji: they take no room of their own on the page.
UNSEEN = regex.compile(r"[\p{M}\p{Cf}\p{Cc}\p{Cs}]")
_DIGIT = regex.compile(r"\d")
_LONGEST_WORD = 32


def unaccented(word: str) -> str:
    return word if word.isascii() else UNSEEN.sub("", unicodedata.normalize("NFKD", word))


def abridged(word: str) -> str:
    """Cut an overlong word down to its two ends, so that junk costs no more time than a real word."""
    return word if len(word) <= _LONGEST_WORD else word[:16] + word[-16:]


def fold(word: str) -> str:
    """Drop case, accents and invisible characters, and write every digit as 0, so that no number is remembered."""
    return _cached_fold(word) if len(word) <= _LONGEST_WORD else _fold(word)


def _fold(word: str) -> str:
    plain = abridged(unaccented(word).lower())
    return plain if plain.isalpha() else _DIGIT.sub("0", plain)


_cached_fold = lru_cache(maxsize=100_000)(_fold)


def letters(text: str) -> str:
    """A key for finding repeated texts, which ignores case, accents, the values of digits, spacing and punctuation."""
    return "".join(fold(character) for character in text if character.isalnum())


def frequent_words(documents: Iterable[Iterable[str]], min_documents: int = 5) -> set[str]:
    """The folded words that occur in at least `min_documents` different documents. This leaves out patients' names."""
    distinct = {frozenset(map(fold, words)) for words in documents}
    counts = Counter(word for words in distinct for word in words)
    return {word for word, count in counts.items() if count >= min_documents}
