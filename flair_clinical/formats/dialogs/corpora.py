"""The JSON of three public dialog corpora: CMDD, CHIP-MDCFNPC and MIE."""

import re
from typing import Any

from ...records import Entity, reading_order
from ...records.conversation import STATES, UNKNOWN, Conversation, Turn, WindowLabels
from ...runtime.errors import InputError, Losses
from ..json_values import field_of, items_of
from .jsonl import conversation_of, state_named, turn_from_json

_CMDD_STATES = dict(zip("123", STATES, strict=True))
_MIE_LABEL = re.compile(r"(.+)-状态:(.+)")
_MIE_UTTERANCE = re.compile(r"([^:]+):(.*)", re.DOTALL)


def cmdd_conversation(record: dict[str, Any], losses: Losses) -> Conversation:
    return conversation_of(items_of(record, "dialogue-content", dict), lambda item: _cmdd_turn(item, losses))


def mdcfnpc_conversation(record: dict[str, Any]) -> Conversation:
    return conversation_of(items_of(record, "dialog_info", dict), _mdcfnpc_turn)


def mie_conversation(windows: list[Any]) -> Conversation:
    """Each window slides on by one utterance, so its last one is the next turn."""
    labelled: list[WindowLabels] = []

    def next_turn(window: Any) -> Turn:
        utterances = items_of(window, "utterances", str) if isinstance(window, dict) else []
        if not (utterances and (utterance := _MIE_UTTERANCE.fullmatch(utterances[-1]))):
            raise InputError('expected a window whose "utterances" end in one such as "医生:你好"')
        labels = [_MIE_LABEL.fullmatch(label) for label in items_of(window, "label", str)]
        if not all(labels):
            raise InputError('expected labels such as "症状:咳嗽-状态:阳性"')
        pairs = dict.fromkeys((label[1], state_named(label[2])) for label in labels if label)
        stop = len(labelled) + 1
        labelled.append(WindowLabels(range(max(stop - len(utterances), 0), stop), tuple(pairs)))
        return Turn(utterance[1], utterance[2])

    conversation = conversation_of(windows, next_turn)
    conversation.windows = labelled
    return conversation


def _mdcfnpc_turn(record: dict[str, Any]) -> Turn:
    entities = [
        dict(zip(("start", "end"), items_of(mention, "range", int), strict=False))
        | {"type": mention.get("name"), "state": mention.get("attr") or UNKNOWN}
        for mention in items_of(record, "ner", dict)
    ]
    turn = turn_from_json({"speaker": record.get("sender"), "text": record.get("text"), "entities": entities})
    turn.entities.sort(key=reading_order)
    return turn


def _cmdd_turn(record: dict[str, Any], losses: Losses) -> Turn:
    turn = Turn(field_of(record, "speaker", str), field_of(record, "sentence", str))
    tags, items = field_of(record, "label", str, ""), items_of(record, "normalized", str)
    if tags and len(tags) != len(turn.text):
        raise InputError(f'"label" has {len(tags)} tags for {len(turn.text)} characters')
    states = [_CMDD_STATES.get(str(state)) for state in field_of(record, "type", list, [])]
    if not all(states):
        raise InputError('"type" must hold a state, 1, 2 or 3, for each "normalized" item')
    if not all(map(str.strip, items)):
        raise InputError('"normalized" holds an empty item')
    # Where there are more spans than items, spans that touch are often one mention.
    candidates = ([match.span() for match in re.finditer(pattern, tags)] for pattern in ("[BI]I*", "[BI]+"))
    spans = next((spans for spans in candidates if len(spans) == len(items) == len(states)), None)
    if spans is None:
        losses["turns read without mentions because their spans, items and states differ in number"] += 1
        return turn
    for (start, end), item, state in zip(spans, items, states, strict=True):
        turn.entities.append(Entity(start, end, turn.text[start:end], item, state=state))
    return turn
