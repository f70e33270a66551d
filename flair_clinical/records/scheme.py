"""What an annotation scheme says of entities beyond their types: finer types, attributes and relations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .document import Document, Offsets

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
        own = [(index, start, end) for index, (start, end, name) in enumerate(entities) if name in self.types]
        for _, cue_end in before:
            reach, gap = cue_end, _AFTER_CUE
            for index, start, end in own:
                if end > cue_end:
                    if start > reach and not gap.fullmatch(text, reach, start):
                        break
                    reach, gap = max(reach, end), _BETWEEN_ITEMS
                    yield index
        for cue_start, _ in after:
            for index, start, end in own:
                if start <= cue_start and (end >= cue_start or _BEFORE_CUE.fullmatch(text, end, cue_start)):
                    yield index


@dataclass(frozen=True)
class Scheme:
    """The `subtypes` and `attributes` that each type may have, and `relations` as (name, head's type, tail's type)."""

    subtypes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    relations: Sequence[tuple[str, str, str]] = ()
    rules: Sequence[Rule] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __or__(self, other: Scheme) -> Scheme:
        subtypes, attributes = (
            _in_order({name: {*first.get(name, ()), *second.get(name, ())} for name in {*first, *second}})
            for first, second in ((self.subtypes, other.subtypes), (self.attributes, other.attributes))
        )
        rules = (*self.rules, *(rule for rule in other.rules if rule not in self.rules))
        return Scheme(subtypes, attributes, tuple(sorted({*self.relations, *other.relations})), rules)

    @classmethod
    def of(cls, documents: Iterable[Document], rules: Sequence[Rule] = ()) -> Scheme:
        """What the documents use. An attribute that has a rule is left to it."""
        subtypes, attributes, relations = defaultdict(set), defaultdict(set), set()
        ruled = {rule.attribute for rule in rules}
        for document in documents:
            for entity in document.entities:
                subtypes[entity.type].update([entity.subtype] if entity.subtype else [])
                attributes[entity.type].update(set(entity.attributes) - ruled)
            for relation in document.relations:
                head, tail = document.entities[relation.head], document.entities[relation.tail]
                relations.add((relation.type, head.type, tail.type))
        return cls(_in_order(subtypes), _in_order(attributes), tuple(sorted(relations)), tuple(rules))

    def to_params(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> Scheme:
        return cls(**{**params, "rules": tuple(Rule(**rule) for rule in params["rules"])})


def _cues(pattern: str | None, text: str) -> list[Offsets]:
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []


def _in_order(names_by_type: Mapping[str, set[str]]) -> dict[str, list[str]]:
    return {name: sorted(names) for name, names in sorted(names_by_type.items()) if names}
