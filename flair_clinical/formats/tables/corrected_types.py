"""A type that is typed in a spreadsheet comes in any spelling, and leaves the old type's details beside it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...records import Entity
from ...records.statuses import DISEASE, TYPES_WITH_STATUS
from ...records.waiting_list import WAITING_LIST_PARENT_TYPES, WAITING_LIST_TYPES
from ...runtime.errors import Losses
from .names import plain


def with_consistent_types(entities: Sequence[Entity], losses: Losses) -> list[Entity]:
    # Another scheme may have a DISEASE of its own.
    is_shipped_scheme = any(entity.status or entity.type in WAITING_LIST_TYPES for entity in entities)
    known = (*WAITING_LIST_TYPES, *WAITING_LIST_PARENT_TYPES) if is_shipped_scheme else ()
    names = [name for entity in entities for name in (entity.type, entity.subtype) if name]
    spellings = _commonest((plain(name), name) for name in names) | {plain(name): name for name in known}
    losses["types read in their usual spelling"] += sum(spellings[plain(name)] != name for name in names)
    spelled = [
        replace(e, type=spellings[plain(e.type)], subtype=e.subtype and spellings[plain(e.subtype)]) for e in entities
    ]
    parents = _commonest((entity.subtype, entity.type) for entity in spelled if entity.subtype)
    parents |= {fine: parent for fine, parent in WAITING_LIST_PARENT_TYPES.items() if is_shipped_scheme}
    return [_without_leftovers(entity, parents, losses) for entity in spelled]


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))


def _without_leftovers(entity: Entity, parents: dict[str, str], losses: Losses) -> Entity:
    kind = WAITING_LIST_PARENT_TYPES.get(entity.type, entity.type)
    is_own_type = kind not in WAITING_LIST_TYPES
    kept = replace(
        entity,
        subtype=entity.subtype if parents.get(entity.subtype or "") == entity.type else None,
        status=entity.status if is_own_type or kind in TYPES_WITH_STATUS else None,
        code=entity.code if is_own_type or kind == DISEASE else None,
    )
    losses["entities read without a subtype, status or code that does not go with their type"] += kept != entity
    return kept
