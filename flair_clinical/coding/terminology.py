"""Find the code of a wording in a list of codes and titles. No code is better than a wrong one."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import groupby, product
from typing import NamedTuple

from .hierarchy import Hierarchy
from .matching import CONNECTIVES, Proofreader, unordered
from .spelling import Speller
from .words import Words, stems

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_FINAL_SYNONYM = re.compile(r"([^\[]+)\[([^\]]+)\]\W*")
_WORD_SYNONYM = re.compile(r"\b\w+ \[(\w+)\]")
_LETTERED_CODE = re.compile(r"[a-z]+\d{2,}")
_MAX_OPTIONAL_PARTS = 3


class _Source(IntEnum):
    """How a wording came from a title. Between unrelated codes, the lower one wins."""

    TITLE = 0
    BRACKETS = 1


class Link(NamedTuple):
    code: str
    exact: bool


class Terminology:
    """Codes by the wordings of their titles, which are rewritten by the same table as mentions are."""

    def __init__(self, titles: Iterable[tuple[str, str]], speller: Speller) -> None:
        self._speller = speller
        self.titles: dict[str, str] = {}
        self.wordings: dict[str, list[Words]] = {}
        self._exact: dict[Words, dict[str, tuple[_Source, bool]]] = {}
        vocabulary = speller.vocabulary()
        for code, title in titles:
            code, title = code.strip(), " ".join(title.replace("\xad", "").split())
            for text, source in _readings(title) if code else ():
                written = stems(text)
                if words := speller.words(written):
                    vocabulary.update(written)
                    self.titles.setdefault(code, title)
                    self.wordings.setdefault(code, []).append(words)
                    # A title that the table turned into these words yields to one that says them itself.
                    self._exact.setdefault(words, {}).setdefault(code, (source, not set(words) <= set(written)))
        self.hierarchy = Hierarchy({code: wordings[0] for code, wordings in self.wordings.items()})
        self._proofreader = Proofreader(vocabulary)
        self._by_code: dict[str, str | None] = {}
        for code in self.titles:
            bare = re.sub(r"\W", "", code.lower())
            self._by_code[bare] = None if bare in self._by_code else code
        # Sorting is cheap and gathers every wording that the costlier `unordered` could find equal.
        self._by_bag: dict[Words, list[Words]] = {}
        for words in self._exact:
            self._by_bag.setdefault(tuple(sorted(words)), []).append(words)

    def link(self, words: Words) -> Link | None:
        """Depends on the words alone, so mentions that are one term without a terminology stay one with it."""
        if words in self._exact:
            code, exact = self._choose([words]), True
        elif code := self._written_as_code(words):
            exact = True
        else:
            code, exact = self._close(words), False
        return None if code is None else Link(code, exact)

    def namesakes(self, code: str) -> frozenset[str]:
        """The code and those above it that have its title, as the range M15-M19 has that of M19.9."""
        return self.hierarchy.ancestors(code).intersection(self._exact[self.wordings[code][0]]) | {code}

    def _close(self, words: Words) -> str | None:
        corrected = self._proofreader.corrected(words)
        if corrected is None:
            return None
        if corrected != words:
            # "Diabetes melitus" was expanded before it was corrected, and so says "mellitus" twice.
            words = self._speller.words(tuple(word for word, _ in groupby(corrected)))
        if words in self._exact:
            return self._choose([words])
        same_words = self._by_bag.get(tuple(sorted(words)), [])
        return self._choose([other for other in same_words if unordered(other) == unordered(words)])

    def _written_as_code(self, words: Words) -> str | None:
        written = "".join(words).replace(".", "")
        if not _LETTERED_CODE.fullmatch(written) or not (code := self._by_code.get(written)):
            return None
        by_title = self._choose(self.wordings[code][:1])  # So that "J45.9" is counted with its title, "asma".
        return by_title if by_title and by_title in self.hierarchy.ancestors(code) else code

    def _choose(self, wordings: list[Words]) -> str | None:
        ranks = {code: rank for words in wordings for code, rank in self._exact[words].items()}
        if len(ranks) <= 1:
            return next(iter(ranks), None)
        best = min(ranks.values())
        return self._broadest(set(ranks)) or self._broadest({code for code in ranks if ranks[code] == best})

    def _broadest(self, codes: set[str]) -> str | None:
        """The code that stands above all the others, if one does. A range yields to a code inside it."""
        above = {code: self.hierarchy.ancestors(code) & codes for code in codes}
        codes = codes - {other for code in codes for other in above[code] if other in self.hierarchy.ranges}
        tops = [code for code in codes if not above[code] & codes]
        return tops[0] if len(tops) == 1 else None


def _readings(title: str) -> Iterator[tuple[str, _Source]]:
    """A title as it stands, then with and without each part in brackets, then its synonyms."""
    yield title, _Source.TITLE
    pieces = _BRACKETED.split(title)
    if len(pieces) == 1:
        return
    if len(pieces) // 2 > _MAX_OPTIONAL_PARTS:
        yield " ".join(pieces[::2]), _Source.BRACKETS
        return
    for choice in product(*[("", piece) if place % 2 else (piece,) for place, piece in enumerate(pieces)]):
        yield "".join(choice), _Source.BRACKETS
    if "[" in title:
        yield _WORD_SYNONYM.sub(r"\1", title), _Source.BRACKETS
    if match := _FINAL_SYNONYM.fullmatch(title):
        before, synonym = stems(match[1]), stems(match[2])
        # After a long title, the brackets gloss only its end: "Necesidad de inmunización contra la influenza [gripe]".
        if CONNECTIVES.isdisjoint(before) and len(before) <= max(len(synonym), 2):
            yield match[2], _Source.BRACKETS
