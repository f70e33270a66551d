"""Our own JSON for a dialog."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...records import Entity
from ...records.conversation import NEGATIVE, POSITIVE, STATES, UNKNOWN, Conversation, RecordEntry, Turn, WindowLabels
from ...records.limits import check_turn_count
from ...runtime.errors import InputError
from ..annotations.jsonl import entity_from_json, entity_json
from ..json_values import errors_at, field_of, items_of, present, with_known_keys

_KEYS = ("id", "turns", "windows", "record")
_STATE_NAMES = {
    **dict.fromkeys((POSITIVE, "positivo", "阳性", "医生阳性"), POSITIVE),
    **dict.fromkeys((NEGATIVE, "negativo", "阴性", "医生阴性"), NEGATIVE),
    **dict.fromkeys((UNKNOWN, "desconocido", "未知", "其他", "不标注"), UNKNOWN),
}


def state_named(name: str | None) -> str:
    if name is None or name.strip().lower() not in _STATE_NAMES:
        raise InputError(f'a "state" must be one of {", ".join(STATES)}')
    return _STATE_NAMES[name.strip().lower()]


def conversation_json(conversation: Conversation) -> dict[str, Any]:
    windows = [
        {"start": turns.start, "end": turns.stop, "labels": [{"type": item, "state": state} for item, state in labels]}
        for turns, labels in conversation.windows or []
    ]
    return {
        "id": conversation.id,
        "turns": [
            {"speaker": turn.speaker, "text": turn.text, "entities": list(map(_mention_json, turn.entities))}
            for turn in conversation.turns
        ],
        **present(windows=windows or None),
        "record": [
            present(type=entry.type, state=entry.state, turns=entry.turns, decided_by=entry.decided_by)
            for entry in conversation.record
        ],
        **{key: value for key, value in conversation.metadata.items() if key not in _KEYS},
    }


def conversation_from_json(record: dict[str, Any], annotations: bool = True) -> Conversation:
    record = with_known_keys(record, _KEYS)
    conversation = conversation_of(field_of(record, "turns", list), lambda turn: turn_from_json(turn, annotations))
    if annotations:
        if record.get("windows"):
            conversation.windows = [_window(item, conversation) for item in items_of(record, "windows", dict)]
        stated = [_entry(item) for item in items_of(record, "record", dict)]
        # A record that only repeats what the mentions say is not kept, so that it follows them when they change.
        if stated and {(e.type, e.state) for e in stated} != {(e.type, e.state) for e in conversation.record}:
            conversation.stated_record = stated
        conversation.metadata = {key: value for key, value in record.items() if key not in _KEYS}
    return conversation


def conversation_of(items: Sequence[Any], read_turn: Callable[[Any], Turn]) -> Conversation:
    """A turn for each item. An error names its turn."""
    check_turn_count(len(items))
    turns = []
    for index, item in enumerate(items):
        with errors_at(f"turn {index}"):
            turns.append(read_turn(item))
            if any(not 0 <= (entity.decided_by or 0) < len(items) for entity in turns[-1].entities):
                raise InputError(f'"decided_by" must be one of the {len(items)} turns, counted from 0')
    return Conversation(turns)


def turn_from_json(value: Any, annotations: bool = True) -> Turn:
    if isinstance(value, list | tuple) and len(value) == 2:
        value = {"speaker": value[0], "text": value[1]}
    record = with_known_keys(value, ("speaker", "text", "entities")) if isinstance(value, dict) else {}
    if "text" not in record:
        raise InputError('expected a speaker and a text, as in {"speaker": "doctor", "text": "..."}')
    turn = Turn(field_of(record, "speaker", str), field_of(record, "text", str, ""))
    for item in items_of(record, "entities", dict) if annotations else []:
        entity = entity_from_json(item, turn.text)
        decided_by = field_of(item, "decided_by", int, None)
        turn.entities.append(replace(entity, state=state_named(entity.state), decided_by=decided_by))
    return turn


def _mention_json(entity: Entity) -> dict[str, Any]:
    return entity_json(entity) | present(decided_by=entity.decided_by)


def _window(record: dict[str, Any], conversation: Conversation) -> WindowLabels:
    start, end = field_of(record, "start", int), field_of(record, "end", int)
    if not 0 <= start < end <= len(conversation.turns):
        raise InputError(f"a window of turns {start}-{end} does not lie within the {len(conversation.turns)} turns")
    labels = map(_entry, items_of(record, "labels", dict))
    return WindowLabels(range(start, end), tuple((label.type, label.state) for label in labels))


def _entry(record: dict[str, Any]) -> RecordEntry:
    state = state_named(field_of(record, "state", str))
    turns, decided_by = tuple(items_of(record, "turns", int)), field_of(record, "decided_by", int, None)
    return RecordEntry(field_of(record, "type", str), state, turns, decided_by)
