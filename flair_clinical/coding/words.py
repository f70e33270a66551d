"""The words of a Spanish mention that carry its meaning, each in one spelling."""

import re
import unicodedata
from functools import lru_cache

import regex

from ..tokenization.words import unaccented

Words = tuple[str, ...]

# "un" and "una" are not here, because "uña" without its tilde is "una".
_FILLERS = frozenset({"de", "del", "el", "la", "lo", "los", "las", "en", "tipo"})
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_ROMAN = {numeral: str(value) for value, numeral in enumerate(_NUMERALS, 1) if numeral != "x"}
_RESPELLED = _ROMAN | {"al": "a"}
_PREFIXES = "hiper|hipo|anti|post|pre|sub|semi|peri|intra|dento|insulino|gastro|neuro|osteo|cardio|cerebro|colo|corono"

_INVISIBLE = regex.compile(r"[\p{M}\p{Cf}\p{Cs}]")
_DOTTED = re.compile(r"\.(?<=\b[^\W\d]\.)(?:(?=[^\W\d](?![^\W\d]))| (?=[^\W\d]\.))")
_OPTIONAL_PLURAL = re.compile(r" ?\((?:[eo]?s|de los)\)", re.IGNORECASE)
_LOOSE_PREFIX = re.compile(rf"\b({_PREFIXES})[\s-]+(?=[^\W\d]{{5}})", re.IGNORECASE)
# An I or a V before a digit starts a code (I10), so it takes the digit along and is not read as a numeral.
_TOKEN = re.compile(r"(\b[IiVv]\d+|[^\W\d_]{1,64}|\d{1,64}(?:[.,]\d{1,8})?|\+)")
# Only endings of adjectives lose their gender: "conducta" is not "conducto".
_FEMININE = re.compile(r"(?<=..)(ad|ud|id|ic|iv|os|ari|ori|gn|ern|ver|erd|ech|und|in|an|it|et|xt|bes|ens|pid)a$")
_MUTE_E = re.compile(r"(?<=..[lrndzcj])e$")


def split(text: str) -> list[str]:
    """Tokens at the odd places, and what stands between them at the even ones."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text.replace("º", "°")))
    if "." in text:
        text = _DOTTED.sub("", text)
    if "(" in text:
        text = _OPTIONAL_PLURAL.sub("", text)
    return _TOKEN.split(_LOOSE_PREFIX.sub(r"\1", text))


@lru_cache(maxsize=1 << 16)
def stem(token: str) -> str:
    """A token without case, accents, number or gender; empty for a word that adds nothing, such as "de"."""
    word = unaccented(token).casefold().replace(",", ".")
    if word in _FILLERS:
        return ""
    if len(word) <= 3 or word in _RESPELLED:
        return _RESPELLED.get(word, word)
    if word.endswith(("as", "es", "os")):
        word = word[:-1]
    # "Lesiones" has an e that "lesión" lacks. Nothing tells it from that of "fiebres", so "fiebre" loses it too.
    word = _MUTE_E.sub("", word)
    return word[:-1] + "z" if word.endswith("c") else _FEMININE.sub(r"\1o", word)


def stems(text: str) -> Words:
    return tuple(filter(None, map(stem, split(text)[1::2])))


def cased(token: str) -> str:
    """Small letters, but capitals for numerals, lone letters and acronyms without a vowel."""
    small = token.lower()
    is_symbol = small in _ROMAN or (small.isascii() and not re.search("[aeouy]|i[a-z]|[a-z]i", small))
    return token.upper() if is_symbol else small
