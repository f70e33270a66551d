"""One wording for a mention: abbreviations expanded, and tails such as "no especificada" dropped."""

import csv
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from ..runtime.errors import log
from .words import Words, cased, split, stem, stems

_TAIL_LEADS = ("", "y", "o", "parte", "sitio", "nivel", "grado", "organismo", "forma", "región del cuerpo")
_TAILS = (
    "no especificada",
    "no especificada como aguda o crónica",
    "no especificada de otra manera",
    "sin especificar",
    "sin especificación",
    "sin otra especificación",
    "no clasificada en otra parte",
    "NCOP",
    "NE",
    "SAI",
)
# An expansion may hold another abbreviation; the limit ends a table whose rows lead to each other.
_MAX_PASSES = 3


class _Phrase(NamedTuple):
    text: str
    words: Words


class _Rewrite(NamedTuple):
    start: int
    end: int
    phrase: _Phrase


_NOTHING = _Phrase("", ())


def shipped_abbreviations() -> dict[str, str]:
    lines = files(__package__).joinpath("abbreviations.csv").read_text(encoding="utf-8-sig").splitlines()
    return {row["abbreviation"]: row["expansion"] for row in csv.DictReader(lines)}


class Speller:
    """Rewrite phrases by a table, longest first. A row written `^phrase$` applies only to a whole mention."""

    def __init__(self, abbreviations: Mapping[str, str]) -> None:
        self._phrases = {stems(f"{lead} {tail}"): _NOTHING for lead, tail in product(_TAIL_LEADS, _TAILS)}
        self._wholes: dict[Words, _Phrase] = {}
        for short, long in [*shipped_abbreviations().items(), *abbreviations.items()]:
            self._add(short.strip(), _Phrase(long.strip(), stems(long)))
        for words, phrase in list(self._phrases.items()):
            if set(words) < set(phrase.words):  # "Diabetes" must not grow again inside "diabetes mellitus".
                self._phrases.setdefault(phrase.words, phrase)
        self._lengths: dict[str, list[int]] = {}
        for first, length in sorted({(words[0], len(words)) for words in self._phrases}, reverse=True):
            self._lengths.setdefault(first, []).append(length)

    def _add(self, short: str, phrase: _Phrase) -> None:
        table = self._wholes if short.startswith("^") and short.endswith("$") else self._phrases
        if not (words := stems(short)):
            log.warning("The abbreviation %r is ignored: it is only punctuation or words such as 'de' and 'la'", short)
        elif phrase.words:
            table[words] = phrase
        else:
            table.pop(words, None)

    def words(self, words: Words) -> Words:
        """The stems of a text, rewritten. Texts count as one if these are equal."""
        for _ in range(_MAX_PASSES):
            result = list(words)
            for start, end, phrase in reversed(list(self._rewrites(words))):
                result[start:end] = phrase.words
            before, words = words, tuple(result)
            if words == before:
                break
        return words

    def name(self, text: str) -> str:
        """The same rewriting, done on the text itself, for a person to read."""
        parts = split(text)
        parts[1::2] = map(cased, parts[1::2])
        for _ in range(_MAX_PASSES):
            places = [place for place in range(1, len(parts), 2) if stem(parts[place])]
            rewrites = list(self._rewrites(tuple(stem(parts[place]) for place in places)))
            if not rewrites:
                break
            for start, end, phrase in reversed(rewrites):
                # What is dropped takes along the commas and the "de" that led up to it.
                first = places[start] if phrase.words else places[start - 1] + 1 if start else 0
                last = places[end - 1] + 1
                parts[last] = re.sub(r"^\.|^$" if phrase.words else r"^[.)\]]", " ", parts[last])
                glued = first > 0 and not parts[first - 1]
                parts[first:last] = [""] * (last - first)
                parts[first] = f" {phrase.text}" if glued else phrase.text
            parts = split("".join(parts))
        return _tidied("".join(parts))

    def _rewrites(self, words: Words) -> Iterator[_Rewrite]:
        if words in self._wholes:
            yield _Rewrite(0, len(words), self._wholes[words])
            return
        end = 0
        for start in [place for place, word in enumerate(words) if word in self._lengths]:
            for length in self._lengths[words[start]] if start >= end else ():
                if start + length <= len(words) and (phrase := self._phrases.get(words[start : start + length])):
                    end = start + length
                    # In "hipertensión arterial (HTA)" the abbreviation only repeats what was just said.
                    repeats = words[max(start - len(phrase.words), 0) : start] == phrase.words
                    yield _Rewrite(start, end, _NOTHING if repeats else phrase)
                    break


def _tidied(text: str) -> str:
    text = re.sub(r" (?=[,;:)\]])", "", " ".join(re.sub(r"[\x00-\x1f]", " ", text).split()))
    text = text.strip(" .,;:-/*\"'?¿!¡").lstrip(")] ").rstrip("([ ")
    text = text if "(" in text else text.replace(")", "")  # A rewritten phrase may have held the opening one.
    text += ")" * (text.rfind("(") > text.rfind(")"))  # Mentions often stop short of their last bracket.
    text = re.sub(r"(?i)\b(hepatitis|vitamina|influenza|tipo|grupo|child) a\b", r"\1 A", text)
    return text[:1].upper() + text[1:]
