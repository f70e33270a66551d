"""What an annotation scheme says of entities beyond their types: finer types, attributes and relations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .document import Document
from .rules import Rule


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


def _in_order(names_by_type: Mapping[str, set[str]]) -> dict[str, list[str]]:
    return {name: sorted(names) for name, names in sorted(names_by_type.items()) if names}
