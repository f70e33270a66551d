"""Label Studio's JSON: tasks with their annotations or predictions, or the short form, JSON-MIN."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...records import Document, Entity
from ...records.statuses import Status
from ...runtime.errors import InputError, Losses
from ..json_values import field_of, items_of, present, text_of
from .tool_spans import Link, ToolSpan, as_spans, count_other_keys, linked, located

type Json = dict[str, Any]

# The names of the controls in the labelling set-up that the manual gives.
_LABEL, _STATUS, _CODE, _ATTRIBUTES = "label", "status", "code", "attributes"
# Label Studio numbers the tasks itself, so a document's id travels with its text.
_ID = "document_id"
_UNNAMED_RELATION = "Related"
_SHORT_FORM_KEYS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def is_label_studio(record: Json) -> bool:
    is_task = isinstance(record.get("data"), dict) and "text" not in record
    return is_task or record.keys() >= {"annotation_id", "annotator"} or any(map(_are_regions, record.values()))


def label_studio_text(task: Json) -> Document:
    data = _data(task)
    ids = (field_of(source, key, str | int | float, None) for source, key in ((data, _ID), (data, "id"), (task, "id")))
    return Document(text_of(data, _text_key(data)), id=next((each for each in ids if each is not None), None))


def label_studio_document(task: Json, losses: Losses) -> Document | None:
    blank, data = label_studio_text(task), _data(task)
    results = _short_form_results(task) if data is task else _chosen_results(task, losses)
    if results is None:
        losses["tasks left out because they were skipped or not annotated"] += 1
        return None
    results = _about_the_text(results, data, losses)
    # A region has a result for its labels, and one with the same id for each further control.
    spans = [(result, span) for result in results if result.get("type") == "labels" for span in _spans(result)]
    ids = [field_of(result, "id", str | int, None) for result, _ in spans]
    entities = located(blank.text, [span for _, span in spans], losses)
    for result in (result for result in results if result.get("type") not in ("labels", "relation")):
        indices = [index for index, each in enumerate(ids) if each is not None and each == result.get("id")]
        is_read = bool(indices) and result.get("type") in ("choices", "textarea")
        losses["results passed over because they describe no labelled span"] += not is_read
        for index in indices if is_read else ():
            entities[index] = _with_detail(entities[index], result)
    links = [link for result in results if result.get("type") == "relation" for link in _links(result)]
    regions = [key for key, value in data.items() if _are_regions(value)]
    count_other_keys(data, (_text_key(data), _ID, *_SHORT_FORM_KEYS, *regions), losses)
    return replace(linked(blank.text, entities, ids, links, losses), id=blank.id, entities_only=data is task)


def label_studio_tasks(documents: Iterable[Document], losses: Losses) -> Iterator[Json]:
    """The entities are predictions, which Label Studio copies into the annotation that a person then corrects."""
    holds = ("statuses", "codes", "attributes", "notes", "entity scores", "relations")
    for document in (as_spans(given, "Label Studio", losses, holds) for given in documents):
        results = [result for index, entity in enumerate(document.entities) for result in _results(entity, f"e{index}")]
        results += [
            {"type": "relation", "from_id": f"e{link.head}", "to_id": f"e{link.tail}"}
            | {"direction": "right", "labels": [link.type]}
            for link in document.relations
        ]
        yield {
            "data": present(text=document.text, **{_ID: document.id}),
            "predictions": [{"model_version": "flair_clinical", "result": results}],
        }


def _results(entity: Entity, region: str) -> Iterator[Json]:
    def result(control: str, kind: str, key: str, values: Iterable[str]) -> Json:
        # A text area puts its own `text` in place of the quoted one.
        value = {"start": entity.start, "end": entity.end, "text": entity.text} | {key: list(values)}
        return {"id": region, "from_name": control, "to_name": "text", "type": kind, "value": value}

    yield result(_LABEL, "labels", "labels", [entity.type]) | present(score=entity.score)
    if entity.status:
        yield result(_STATUS, "choices", "choices", [entity.status])
    if entity.attributes:
        yield result(_ATTRIBUTES, "choices", "choices", entity.attributes)
    if entity.code:
        yield result(_CODE, "textarea", "text", [entity.code])
    if entity.notes:
        yield result("notes", "textarea", "text", entity.notes)


def _data(task: Json) -> Json:
    return task["data"] if isinstance(task.get("data"), dict) and "text" not in task else task


def _text_key(data: Json) -> str:
    """A project may have any name for its text."""
    keys = [key for key, value in data.items() if isinstance(value, str) and key not in (_ID, *_SHORT_FORM_KEYS)]
    if "text" not in data and len(keys) != 1:
        raise InputError('cannot tell which of a Label Studio task\'s fields is its text; name that one "text"')
    return "text" if "text" in data else keys[0]


def _chosen_results(task: Json, losses: Losses) -> list[Json] | None:
    """In an export, which has `annotations`, a task with only predictions is one that nobody has looked at."""
    key = next((key for key in ("annotations", "completions", "predictions") if key in task), None)
    if key is None:
        return None
    candidates = [item for item in items_of(task, key, dict) if not (item.get("was_cancelled") or item.get("skipped"))]
    if not candidates:
        return None
    losses["annotations passed over for a task's ground truth or latest one"] += len(candidates) - 1
    chosen = max(
        reversed(candidates), key=lambda item: (bool(item.get("ground_truth")), str(item.get("updated_at", "")))
    )
    return items_of(chosen, "result", dict)


def _about_the_text(results: list[Json], data: Json, losses: Losses) -> list[Json]:
    """`to_name` names a tag of the interface, which may be named unlike its field: an unknown one is the text."""
    other_fields = data.keys() - {_text_key(data)}
    kept = [result for result in results if field_of(result, "to_name", str, None) not in other_fields]
    losses["results passed over because they are about another field than the text"] += len(results) - len(kept)
    return kept


def _short_form_results(task: Json) -> list[Json] | None:
    if "annotation_id" in task and task["annotation_id"] in (None, ""):
        return None
    return [{"type": "labels", "value": region} for value in task.values() if _are_regions(value) for region in value]


def _are_regions(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(item, dict) and item.keys() >= {"start", "labels"} for item in value)
    )


def _spans(result: Json) -> list[ToolSpan]:
    value = field_of(result, "value", dict)
    start, end, quoted = value.get("start"), value.get("end"), value.get("text")
    # The editor quotes a line break as a backslash and an n, which the length gives away.
    if isinstance(quoted, str) and isinstance(start, int) and isinstance(end, int) and len(quoted) > end - start:
        quoted = quoted.replace("\\n", "\n")
    return [ToolSpan.of(start, end, label, quoted) for label in field_of(value, "labels", list, []) or [None]]


def _with_detail(entity: Entity, result: Json) -> Entity:
    control, is_choice = result.get("from_name"), result["type"] == "choices"
    values = items_of(field_of(result, "value", dict), "choices" if is_choice else "text", str)
    if is_choice and control == _STATUS and len(values) == 1 and values[0] in list(Status):
        return replace(entity, status=values[0])
    if is_choice:
        names = values if control == _ATTRIBUTES else [f"{control}={value}" for value in values]
        return replace(entity, attributes=(*entity.attributes, *names))
    if control == _CODE:
        # A second entry corrects the first.
        return replace(entity, code=values[-1].strip() or None) if values else entity
    return replace(entity, notes=(*entity.notes, *values))


def _links(result: Json) -> Iterator[Link]:
    first, second = (field_of(result, key, str | int) for key in ("from_id", "to_id"))
    for name in items_of(result, "labels", str) or [_UNNAMED_RELATION]:
        if result.get("direction") != "left":
            yield Link(name, first, second)
        if result.get("direction") in ("left", "bi"):
            yield Link(name, second, first)
