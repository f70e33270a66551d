"""Mentions to terms, so that "HTA" and "hipertensión arterial" are counted as one."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

from ..records import Entity
from ..records.statuses import TYPES_WITH_STATUS
from .catalogue import category_of, dotted, is_unspecified, without_block
from .coder import Coder
from .words import Words, stems

_CAUSES = frozenset({"por", "debido", "secundario", "tras", "contra"})
_NEGATIONS = frozenset({"sin", "ni", "excepto"})


class Term(NamedTuple):
    key: str
    """Equal for mentions that count as one; empty if nothing is left of the mention."""
    name: str
    """The code's title, or else the mention tidied."""
    code: str | None
    claims: frozenset[str] = frozenset()
    """What the mention's words say, for `distinct_diseases`."""


class Terms:
    """Turn the text of a disease, a medication or a procedure into a `Term`.

    `abbreviations` are added to, and override, the shipped table; an empty expansion removes a row.
    `terminology` is (code, title) pairs. A code may come with several titles, of which the first is shown.
    """

    def __init__(
        self, abbreviations: Mapping[str, str] | None = None, terminology: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._use(Coder(None, terminology, abbreviations))

    @classmethod
    def of(cls, coder: Coder) -> Self:
        terms = cls.__new__(cls)
        terms._use(coder)
        return terms

    def __call__(self, mention: str, link: bool = True) -> Term:
        """The term has a code only if there is a terminology to `link` it to."""
        term = self.with_code(mention, None)
        if link and term.key and self.coder.terminology:
            return self.with_code(mention, self.coder.code([mention])[0].code)
        return term

    def __reduce__(self) -> tuple[Any, ...]:
        # What it remembers is patients' text, and should not travel.
        return Terms.of, (self.coder,)

    def _use(self, coder: Coder) -> None:
        self.coder = coder
        self.with_code = lru_cache(maxsize=20_000)(self._with_code)

    def _with_code(self, mention: str, code: str | None) -> Term:
        mention = without_block(mention)
        words = self.coder.speller.words(stems(mention))
        if code:
            return Term(f"#{code}", self.coder.title(code) or code, code, _claims(words))
        if not any(map(str.isalnum, "".join(words))):
            return Term("", "", None)
        return Term(" ".join(words), self.coder.speller.name(mention), None, _claims(words))


def term_columns(coder: Coder) -> Callable[[Entity], tuple[str | None, str | None]]:
    """An entity's term, under the first name that it came with, and its key. A terminology's code changes these."""
    terms, names = Terms.of(coder), dict[str, str]()

    def term_of(entity: Entity) -> tuple[str | None, str | None]:
        if entity.type not in TYPES_WITH_STATUS:
            return None, None
        key, name, _, _ = terms.with_code(entity.text, entity.code if coder.terminology else None)
        return (names.setdefault(key, name), key) if key else (None, None)

    return term_of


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
    """Two codes of one ICD-10 category are one problem, and the one that leaves less unspecified stands for it."""
    first, second = (dotted(term.code or "") for term in (vague, exact))
    if first and second and category_of(first) == category_of(second):
        return _exactness(first) <= _exactness(second)
    if vague.code and (exact.code or "").startswith(vague.code + "." * ("." not in vague.code)):
        return True
    return bool(vague.claims) and vague.claims <= exact.claims


def _exactness(code: str) -> int:
    return 0 if len(code) == 3 else 1 if is_unspecified(code) else 2


def _claims(words: Words) -> frozenset[str]:
    """The words as a set in which what is denied, or only named as a cause, differs from what is stated."""
    claims, role = set(), ""
    for word in f" {' '.join(words)}".replace(" no ", " no_").split():
        if word in _NEGATIONS or word in _CAUSES or word == "con":
            role = "sin " if word in _NEGATIONS else "por " if word in _CAUSES else ""
        claims.add(role + word)
    return frozenset(claims)
