"""Prodigy's JSON Lines, as `db-out` writes them."""

from typing import Any

from ...records import Document
from ...runtime.errors import InputError, Losses
from ..json_values import field_of, items_of, text_of
from .tool_spans import Link, ToolSpan, count_other_keys, linked, located

_ANSWERS = ("accept", "reject", "ignore")
_KEYS = ("id", "text", "tokens", "spans", "relations", "answer")


def is_prodigy(record: dict[str, Any]) -> bool:
    spans = record.get("spans")
    has_spans = isinstance(spans, list) and any(isinstance(span, dict) and "start" in span for span in spans)
    return has_spans or ("entities" not in record and record.get("answer") in _ANSWERS)


def prodigy_document(record: dict[str, Any], losses: Losses) -> Document | None:
    if not _is_accepted(record):
        losses["texts left out because their answer in Prodigy is not accept"] += 1
        return None
    text, items = text_of(record), items_of(record, "spans", dict)
    spans = [_span(item) for item in items if _is_accepted(item)]
    losses["spans left out because their answer in Prodigy is not accept"] += len(items) - len(spans)
    links = [
        Link(field_of(item, "label", str), _end_of(item, "head_span"), _end_of(item, "child_span"))
        for item in items_of(record, "relations", dict)
    ]
    keys = [span._replace(quoted=None) for span in spans]
    document = linked(text, located(text, spans, losses), keys, links, losses)
    document.id, document.entities_only = field_of(record, "id", str | int | float, None), "relations" not in record
    count_other_keys({key: value for key, value in record.items() if not key.startswith("_")}, _KEYS, losses)
    return document


def _is_accepted(item: dict[str, Any]) -> bool:
    """What has no answer is a pre-annotation, or a span of an accepted text."""
    answer = field_of(item, "answer", str, "accept").strip().lower()
    if answer not in _ANSWERS:
        raise InputError(f'"answer" must be one of {", ".join(_ANSWERS)}')
    return answer == "accept"


def _span(item: dict[str, Any]) -> ToolSpan:
    return ToolSpan.of(item.get("start"), item.get("end"), item.get("label"), item.get("text"))


def _end_of(relation: dict[str, Any], key: str) -> ToolSpan | None:
    """None for a plain token, which Prodigy also links."""
    item = field_of(relation, key, dict, {})
    return _span(item)._replace(quoted=None) if item.get("label") else None
