"""When two wordings that differ still say the same: typing errors and word order."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .words import Words

_MIN_LETTERS = 6
_SOUND_ALIKE = str.maketrans("zcvjyem", "ssbgiin")
# Different things that are one slip of the finger apart. Most others differ in a letter that sounds different.
_LOOK_ALIKE = (
    ("uretr", "ureter"),
    ("artri", "arteri"),
    ("calem", "calcem"),
    ("ile", "ili"),
    ("mios", "micos"),
    ("som", "stom"),
    ("braq", "branq"),
    ("neurom", "neuron"),
    ("epidem", "epiderm"),
)

_CAUSES = frozenset({"por", "debido", "secundario", "tras", "contra"})
_NEGATIONS = frozenset({"sin", "ni", "excepto"})
_JOINS = frozenset({"con", "y", "e", "o", "u", "a", "para", "sobre"})
CONNECTIVES = _CAUSES | _NEGATIONS | _JOINS
_OPPOSITES = ({"derecho", "izquierdo"}, {"superior", "inferior"}, {"anterior", "posterior"}, {"agudo", "cronico"})


class Proofreader:
    """Correct a word only if the vocabulary lacks it and has exactly one word that it is a slip for."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._known = frozenset(vocabulary)
        # The first letters must agree, for they are what tells "sintomática" from "asintomática" and micro from macro.
        self._by_start: dict[str, list[str]] = {}
        for word in self._known:
            if len(word) >= _MIN_LETTERS and word.isalpha():
                self._by_start.setdefault(word[:2], []).append(word)

    def corrected(self, words: Words) -> Words | None:
        """None if some word is neither known nor a slip."""
        result = []
        for word in words:
            if not (meant := word if word in self._known else self._meant(word)):
                return None
            result.append(meant)
        return tuple(result)

    def _meant(self, word: str) -> str | None:
        if len(word) < _MIN_LETTERS:
            return None
        if word.endswith("is") and word[:-2] + "e" in self._known:
            return word[:-2] + "e"  # "Diabetis" kept the s that the stem of "diabetes" lost.
        near = process.extract(word, self._by_start.get(word[:2], []), scorer=OSA.distance, score_cutoff=1, limit=2)
        return near[0][0] if len(near) == 1 and _is_slip(word, near[0][0]) else None


def _is_slip(typed: str, meant: str) -> bool:
    """Of two words one edit apart: a letter missing, added, swapped with the next, or changed for one of like sound."""
    if any((one in typed and other in meant) or (other in typed and one in meant) for one, other in _LOOK_ALIKE):
        return False
    return len(typed) != len(meant) or sorted(typed.translate(_SOUND_ALIKE)) == sorted(meant.translate(_SOUND_ALIKE))


def unordered(words: Words) -> str:
    """Equal for wordings that differ only in the order of words between one connective and the next."""
    present = set(words)
    if any(pair <= present for pair in _OPPOSITES) or sum(len(word) == 1 or not word.isalpha() for word in words) > 1:
        return " ".join(words)  # Order says which word goes with which side, letter or number.
    result: list[str] = []
    clause: list[str] = []
    for word in _with_no_attached(words):
        if word in CONNECTIVES:
            result += [*sorted(clause), word]
            clause = []
        else:
            clause.append(word)
    return " ".join(result + sorted(clause))


def claims(words: Words) -> frozenset[str]:
    """The words as a set in which what is denied, or only named as a cause, differs from what is stated."""
    result, role = set(), ""
    for word in _with_no_attached(words):
        if word in _NEGATIONS or word in _CAUSES or word == "con":
            role = "sin " if word in _NEGATIONS else "por " if word in _CAUSES else ""
        result.add(role + word)
    return frozenset(result)


def _with_no_attached(words: Words) -> Iterable[str]:
    if "no" not in words:
        return words
    return [word.replace("\0", " ") for word in f" {' '.join(words)}".replace(" no ", " no\0").split()]
