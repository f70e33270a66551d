"""Spellings of a word that should count as one."""

import unicodedata

import regex

# Combining accents, zero-width characters and controls: they take no room of their own on the page.
UNSEEN = regex.compile(r"[\p{M}\p{Cf}\p{Cc}]")
_DIGIT = regex.compile(r"\d")


def unaccented(word: str) -> str:
    return word if word.isascii() else UNSEEN.sub("", unicodedata.normalize("NFKD", word))


def fold(word: str) -> str:
    """Drop case, accents and invisible characters, and write every digit as 0, so that no number is remembered."""
    plain = unaccented(word).lower()
    return plain if plain.isalpha() else _DIGIT.sub("0", plain)
