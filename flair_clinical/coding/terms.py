"""Mentions to terms, so that "HTA" and "hipertensión arterial" are counted as one disease."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .matching import claims
from .spelling import Speller
from .terminology import Terminology
from .words import Words, stems

# Some referral systems add the block of the classification: "Poliartrosis, (artrosis)".
_CATEGORY = re.compile(r",\s*\([^()]*\)?\s*$")
_MEMO_SIZE = 20_000
_MEMO_CHARACTERS = 200


class Term(NamedTuple):
    key: str
    """Equal for mentions that count as one; empty if nothing is left of the mention."""
    name: str
    """The terminology's title, or else the mention tidied."""
    code: str | None
    wordings: frozenset[frozenset[str]] = frozenset()
    """What each way of writing the term says. This and the next two fields serve `distinct_diseases`."""
    covers: frozenset[str] = frozenset()
    """The codes that the term is a name for."""
    ancestors: frozenset[str] = frozenset()


class Terms:
    """Turn the text of a disease, a medication or a procedure into a `Term`.

    `abbreviations` are added to, and override, the shipped table; an empty expansion removes a row.
    `terminology` is (code, title) pairs. A code may come with several titles, of which the first is shown.
    """

    def __init__(
        self, abbreviations: Mapping[str, str] | None = None, terminology: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._speller = Speller(abbreviations or {})
        self._terminology = Terminology(terminology, self._speller)
        self._memo: dict[tuple[str, bool], Term] = {}
        self._linked: dict[str, Term] = {}

    def __call__(self, mention: str, link: bool = True) -> Term:
        term = self._memo.get((mention, link))
        if term is None:
            term = self._term(mention, link)
            if len(self._memo) >= _MEMO_SIZE:
                self._memo.clear()
            if len(mention) <= _MEMO_CHARACTERS:
                self._memo[mention, link] = term
        return term

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memo": {}, "_linked": {}}  # The memo holds patients' text, which should not travel.

    def links_exactly(self, mention: str) -> bool:
        """Whether the mention gets a code with no typing error corrected and no word moved."""
        found = self._terminology.link(self._read(mention)[1])
        return found is not None and found.exact

    def _read(self, mention: str) -> tuple[str, Words]:
        """The mention less its category, and the words of that."""
        mention = _CATEGORY.sub("", mention)
        return mention, self._speller.words(stems(mention))

    def _term(self, mention: str, link: bool) -> Term:
        mention, words = self._read(mention)
        if not any(map(str.isalnum, "".join(words))):
            return Term("", "", None)
        if link and self._terminology.titles and (found := self._terminology.link(words)):
            return self._linked.get(found.code) or self._linked.setdefault(found.code, self._term_of(found.code))
        return Term(" ".join(words), self._speller.name(mention), None, frozenset({claims(words)}))

    def _term_of(self, code: str) -> Term:
        terminology = self._terminology
        return Term(
            f"#{code}",
            terminology.titles[code],
            code,
            frozenset(map(claims, terminology.wordings[code])),
            terminology.namesakes(code),
            terminology.hierarchy.ancestors(code),
        )


def distinct_diseases(terms: Iterable[Term]) -> list[Term]:
    """The terms of one referral in their order, less repeats and those that another says more exactly."""
    unique: dict[str, Term] = {}
    for term in terms:
        if term.key:
            unique.setdefault(term.key, term)
    kept: list[Term] = []
    for term in unique.values():
        if not any(_includes(term, other) for other in kept):
            kept = [*(other for other in kept if not _includes(other, term)), term]
    return kept


def _includes(vague: Term, exact: Term) -> bool:
    if not vague.ancestors.isdisjoint(exact.covers - vague.covers):
        return False  # A parent's title may have more words than its child's: "Gastritis y duodenitis".
    if not vague.covers.isdisjoint(exact.ancestors):
        return True
    return any(fewer <= more for fewer in vague.wordings for more in exact.wordings)
