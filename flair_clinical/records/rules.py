"""A user's own rule for an attribute. Model files carry their rules; no shipped model has any."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .document import Offsets

_AFTER_CUE = re.compile(r"[\s:(-]*")
_BEFORE_CUE = re.compile(r"[ \t(]*")
_BETWEEN_ITEMS = re.compile(
    r"[ \t]*(?:[,/+]|,?[ \t](?:y|e|o|u|ni|and|or)[ \t](?:(?:de|al?|la)[ \t])*)[ \t]*", re.IGNORECASE
)


@dataclass(frozen=True)
class Rule:
    """Gives `attribute` to the entities of `types` that a cue points at, for an attribute too rare to learn.

    The cues are regular expressions, matched in any letter case. `before` points at the entity that runs on from it,
    and at the rest of a list that this starts. `after` points at the entity that runs up to it or into it.
    """

    attribute: str
    types: Sequence[str]
    before: str | None = None
    after: str | None = None

    def targets(self, text: str, entities: Iterable[tuple[int, int, str]]) -> Iterator[int]:
        """Yield indices into `entities`, which are (start, end, type) in reading order; an index may recur."""
        before, after = _cues(self.before, text), _cues(self.after, text)
        if not (before or after):
            return
        candidates = [(index, start, end) for index, (start, end, name) in enumerate(entities) if name in self.types]
        for _, cue_end in before:
            reach, gap = cue_end, _AFTER_CUE
            for index, start, end in candidates:
                if end > cue_end:
                    if start > reach and not gap.fullmatch(text, reach, start):
                        break
                    reach, gap = max(reach, end), _BETWEEN_ITEMS
                    yield index
        for cue_start, _ in after:
            for index, start, end in candidates:
                if start <= cue_start and (end >= cue_start or _BEFORE_CUE.fullmatch(text, end, cue_start)):
                    yield index


def _cues(pattern: str | None, text: str) -> list[Offsets]:
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []
