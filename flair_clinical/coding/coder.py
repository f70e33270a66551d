"""A disease's wording to its ICD-10 code."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import batched
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..runtime.errors import InputError
from .catalogue import category_of, title_hash, title_key, title_of, typed_codes, without_block
from .features import Bag, Bags, Surroundings, wording_bag
from .network import shipped_network
from .spelling import Speller
from .terminology import Terminology
from .words import Words, stems

_TEXTS_AT_ONCE = 128
# No title is longer, and the network reads fewer words than this holds.
_LONGEST_WORDING = 300


class Candidate(NamedTuple):
    """`score` is the probability of this very code."""

    code: str
    title: str
    score: float


class Source(Enum):
    NETWORK = auto()
    TITLE = auto()
    TYPED_CODE = auto()
    CORRECTION = auto()


class Coding(NamedTuple):
    """`score` is the probability of `icd`'s category. `code` is `icd`, unless the user's tables say otherwise."""

    code: str | None
    icd: str
    score: float
    source: Source


class _Wording(NamedTuple):
    """`stated` is the code that its `source` gives, unless that is the network."""

    words: Words
    bag: Bag
    source: Source
    stated: str


class Coder:
    """Codes Spanish diagnoses to the ICD-10 of Chile's official catalogue.

    `corrections` give a text its code outright, or with an empty one, no code. With a `terminology` of (code, title)
    pairs, the codes are its own. `abbreviations` are added to the shipped ones.
    """

    def __init__(
        self,
        corrections: Mapping[str, str] | None = None,
        terminology: Iterable[tuple[str, str]] = (),
        abbreviations: Mapping[str, str] | None = None,
    ) -> None:
        self._arguments = dict(corrections or {}), list(terminology), dict(abbreviations or {})
        corrections, pairs, abbreviations = self._arguments
        self._corrections = {title_key(text): code for text, code in corrections.items()}
        self.speller = Speller(abbreviations)
        self.terminology = Terminology(pairs, self.speller) if pairs else None
        self._wording = lru_cache(maxsize=20_000)(self._read)

    def __reduce__(self) -> tuple[Any, ...]:
        # What it remembers is patients' text, and should not travel.
        return Coder, self._arguments

    def candidates(self, texts: str | Iterable[str], count: int = 3) -> list[list[Candidate]]:
        """The likeliest `count` codes of each text, best first. A text is taken whole, as one diagnosis."""
        if count < 1:
            raise InputError(f"count must be at least 1, got {count}")
        found = []
        for chunk in batched([texts] if isinstance(texts, str) else texts, _TEXTS_AT_ONCE, strict=False):
            if strangers := [type(text).__name__ for text in chunk if not isinstance(text, str)]:
                raise TypeError(f"candidates takes strings, got {strangers[0]}")
            wordings = [self._wording(text[:_LONGEST_WORDING]) for text in chunk]
            codes, scores = (values.flatten(1).tolist() for values in _likely_codes(wordings))
            found += [ranked[:count] for ranked in map(self._ranked, chunk, wordings, codes, scores, strict=True)]
        return found

    def code(self, mentions: Sequence[str], surroundings: Surroundings | None = None) -> list[Coding]:
        """The likeliest code of each mention, however unlikely. Without `surroundings`, each is a text of its own."""
        codings: list[Coding] = []
        for first in range(0, len(mentions), _TEXTS_AT_ONCE):
            chunk = slice(first, first + _TEXTS_AT_ONCE)
            codings += self._codings(mentions[chunk], surroundings and surroundings.part(chunk))
        return codings

    @property
    def has_own_tables(self) -> bool:
        return any(self._arguments)

    def corrected(self, text: str, icd: str = "") -> Coding | None:
        """The text's correction, if it has one. `icd` serves where that is not a code of ICD-10."""
        code = self._corrections.get(title_key(text)) if self._corrections else None
        return None if code is None else Coding(code or None, code if title_of(code) else icd, 1.0, Source.CORRECTION)

    def title(self, code: str) -> str | None:
        own_title = self.terminology.titles.get(code) if self.terminology else None
        return own_title or title_of(code)

    def coding_of(self, icd: str, source: Source, score: float = 1.0, words: Words = ()) -> Coding:
        return Coding(self.terminology.link(words, icd, score) if self.terminology else icd, icd, score, source)

    def _codings(self, mentions: Sequence[str], surroundings: Surroundings | None) -> Iterator[Coding]:
        wordings = [self._wording(mention[:_LONGEST_WORDING]) for mention in mentions]
        codes, probabilities = _likely_codes(wordings, surroundings)
        best = (probabilities * (codes > 0)).flatten(1).argmax(1, keepdim=True)
        numbers = codes.flatten(1).gather(1, best)[:, 0].tolist()
        scores = probabilities.sum(2).gather(1, best // codes.shape[2])[:, 0].double().round(decimals=4).tolist()
        are_alone = surroundings.are_alone() if surroundings else [True] * len(mentions)
        names = shipped_network().codes
        for mention, wording, number, score, is_alone in zip(
            mentions, wordings, numbers, scores, are_alone, strict=True
        ):
            icd = names[number]
            if stated := wording.stated:
                # Within a referral, "asma" is a disease of no stated kind, and not the name of a category.
                is_category = wording.source == Source.TITLE and category_of(icd) == stated
                icd, score = stated if is_alone else icd if is_category else stated[:5], 1.0
            coding, correction = self.coding_of(icd, wording.source, score, wording.words), self.corrected(mention, icd)
            # A correction that only confirms the code leaves a title a title.
            is_confirmed = correction and coding.code and correction.code == coding.code
            yield coding._replace(score=1.0) if is_confirmed else correction or coding

    def _ranked(self, text: str, wording: _Wording, numbers: list[int], scores: list[float]) -> list[Candidate]:
        names = shipped_network().codes
        pairs = sorted(zip(scores, numbers, strict=True), reverse=True) if wording.words else []
        likely = [(names[number], score) for score, number in pairs if number > 0]
        if wording.stated:
            likely = [(wording.stated, 1.0), *((icd, 0.0) for icd, _ in likely)]
        codings = [
            self.coding_of(icd, wording.source, words=wording.words)._replace(score=score) for icd, score in likely
        ]
        totals: Counter[str] = Counter()
        for code, _, score, _ in [correction] if (correction := self.corrected(text)) else codings:
            totals.update({code: score} if code else {})
        return [Candidate(code, self.title(code) or "", round(score, 4)) for code, score in totals.most_common()]

    def _read(self, text: str) -> _Wording:
        bare, titles = without_block(text), shipped_network().titles
        words = self.speller.words(stems(bare))
        if code := titles.get(title_hash(text)) or (titles.get(title_hash(bare)) if bare != text else None):
            return _Wording(words, wording_bag(words), Source.TITLE, code)
        code = next(known_codes(text), "")
        return _Wording(words, wording_bag(words), Source.TYPED_CODE if code else Source.NETWORK, code)


def known_codes(text: str) -> Iterator[str]:
    """The codes that are typed in a text, as far as the catalogue has them."""
    for code in typed_codes(text):
        known = shipped_network().known_codes
        if code in known or category_of(code) in known:
            yield code if code in known else category_of(code)


def _likely_codes(wordings: Sequence[_Wording], surroundings: Surroundings | None = None) -> tuple[Tensor, Tensor]:
    network = shipped_network()
    with torch.inference_mode():
        queries = network(Bags.of([wording.bag for wording in wordings]), surroundings.bags() if surroundings else None)
        return network.likely_codes(queries)
