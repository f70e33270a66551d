"""A user's own catalogue, reached through the coder. No code is better than a wrong one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

import torch

from .catalogue import category_of, dotted, is_unspecified, title_key
from .features import Bags, wording_bag
from .network import shipped_network
from .spelling import Speller
from .words import Words, stems

_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
_LEAST_SCORE = 0.5
_LEAST_SIMILARITY = 0.5
_TITLES_SAMPLED = 300
_TITLES_AT_ONCE = 1024


class Terminology:
    """A mention gets the code whose title it is, or else the nearest among those that have its ICD-10 code.

    A code may come with several titles, of which the first is shown.
    """

    def __init__(self, pairs: Sequence[tuple[str, str]], speller: Speller) -> None:
        self.titles: dict[str, str] = {}
        self._by_wording: dict[Words, dict[str, None]] = defaultdict(dict)
        entries = []
        for code, title in pairs:
            code, title = code.strip(), " ".join(title.replace("\xad", "").split())
            if code and (words := speller.words(stems(title))):
                self.titles.setdefault(code, title)
                entries.append((code, words))
                for wording in (words, speller.words(stems(_BRACKETED.sub(" ", title)))):
                    self._by_wording[wording][code] = None
        self._by_spelling = {title_key(code): code for code in self.titles if not code.isdigit()}
        self._by_icd = {icd: code for code in self.titles if (icd := dotted(code))} if _is_icd(entries) else {}
        self._by_category: dict[str, list[tuple[str, tuple[str, Words]]]] = defaultdict(list)
        for entry, icd in zip(entries, [] if self._by_icd else _likeliest_codes(entries), strict=False):
            self._by_category[category_of(icd)].append((icd, entry))

    def link(self, words: Words, icd: str, score: float) -> str | None:
        """`icd` is the coder's answer for the mention, and `score` the probability of its category."""
        if titled := self._by_wording.get(words) if words else None:
            same_icd = self._by_icd.get(icd)
            shortest = min(titled, key=len)
            # Of several codes with one title, the others must stand under this one, or be ranges such as A00-B99.
            is_clear = all(code.startswith(shortest) or "-" in code for code in titled)
            if code := same_icd if same_icd in titled else shortest if is_clear else None:
                return code
        if code := self._by_spelling.get(title_key("".join(words))):
            return code
        if score < _LEAST_SCORE:
            return None
        same_icd = next(filter(None, map(self._by_icd.get, (icd, icd[:5], category_of(icd)))), None)
        related = self._by_category.get(category_of(icd), [])
        # "Gastritis" may stand for an acute one, but "gastritis crónica" may not.
        fitting = [entry for other, entry in related if other == icd]
        return same_icd or self._nearest(words, fitting or [entry for other, entry in related if is_unspecified(other)])

    @staticmethod
    def _nearest(words: Words, entries: list[tuple[str, Words]]) -> str | None:
        if not entries:
            return None
        vectors = shipped_network().wording_vectors(
            Bags.of([wording_bag(words), *(wording_bag(title) for _, title in entries)])
        )
        similarities = (vectors[1:] @ vectors[0]).tolist()
        best = max(similarities)
        codes = {code for (code, _), similarity in zip(entries, similarities, strict=True) if similarity > best - 1e-4}
        return codes.pop() if len(codes) == 1 and best >= _LEAST_SIMILARITY else None


def _is_icd(entries: list[tuple[str, Words]]) -> bool:
    """A list of its own may have codes such as D01 too, so the titles must fit them."""
    sample = entries[:: len(entries) // _TITLES_SAMPLED + 1]
    pairs = zip(sample, _likeliest_codes(sample), strict=True)
    fitting = sum(category_of(dotted(code) or "?") == category_of(icd) for (code, _), icd in pairs)
    return 2 * fitting > len(sample)


@torch.inference_mode()
def _likeliest_codes(entries: list[tuple[str, Words]]) -> list[str]:
    network, found = shipped_network(), []
    for chunk in batched(entries, _TITLES_AT_ONCE, strict=False):
        codes, probabilities = network.likely_codes(network(Bags.of([wording_bag(words) for _, words in chunk])))
        best = codes.flatten(1).gather(1, probabilities.flatten(1).argmax(1, keepdim=True))
        found += [network.codes[number] for number in best[:, 0].tolist()]
    return found
