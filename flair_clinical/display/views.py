"""Many documents at once, alone or against a second annotation of the same texts."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from more_itertools import map_reduce

from ..evaluation import analyze_errors
from ..evaluation.detail_scores import differing_details
from ..evaluation.error_analysis import Error
from ..evaluation.pairing import name_of, paired
from ..evaluation.tables import ALL
from ..records import Document, Entity
from .html import ERROR_COLOUR, NO_FORMULAS, colours_of, document_html, legend_html
from .pages import save_page

_SECTION_STYLE = "border-top:1px solid #8884;padding:0.6em 0"
_GRID_STYLE = "display:grid;grid-template-columns:fit-content(20%) minmax(0,1fr);gap:0.8em"
# The rule shows where one side's lines end and the other's begin. A side's name may be a long path.
_SIDE_STYLE = "opacity:0.65;padding:0.6em 0.6em 0 0;border-right:3px solid #8888;overflow-wrap:anywhere"


@dataclass(frozen=True, repr=False)
class View:
    """Shows itself in a notebook."""

    html: str

    def save(self, path: str | Path) -> None:
        save_page([self], path)

    def _repr_html_(self) -> str:
        return self.html


def view(
    documents: Document | Iterable[Document],
    predicted: Document | Iterable[Document] | None = None,
    only_differences: bool = False,
    sides: Sequence[str] = ("gold", "predicted"),
) -> View:
    """Each document under its id; with `predicted`, each above its prediction, and the entities that differ marked."""
    gold, guesses = _listed(documents), _listed(predicted or [])
    colours = colours_of([*gold, *guesses])
    sections = []
    if predicted is None:
        for number, document in enumerate(gold, start=1):
            sections.append(_section(name_of(document, number), document_html(document, colours=colours), []))
    else:
        subtyped = all(any(e.subtype for document in side for e in document.entities) for side in (gold, guesses))
        for number, (first, second) in enumerate(paired(gold, guesses), start=1):
            errors, differing = analyze_errors([first], [second]).errors, differing_details(first, second, subtyped)
            if errors or differing or not only_differences:
                body = _compared(first, second, errors, differing, sides, colours)
                sections.append(_section(name_of(first, number), body, errors))
    html = legend_html(colours) + "".join(sections) if sections else "<p>Nothing to show.</p>"
    return View(f'<div class="{NO_FORMULAS}">{html}</div>')


def error_key(kind: str, entity_type: str) -> str:
    """What a count of errors and the texts behind it have in common. A page shows it as it is."""
    return kind if entity_type == ALL else f"{kind} ({entity_type})"


def confusion_key(gold_type: str, predicted_type: str) -> str:
    return f"gold {gold_type}, predicted {predicted_type}"


def _section(name: str, body: str, errors: list[Error]) -> str:
    keys = {error_key(error.kind, entity_type) for error in errors for entity_type in (error.entity.type, ALL)}
    listed = json.dumps(sorted(keys | {confusion_key(*error.cell) for error in errors}))
    return f'<section style="{_SECTION_STYLE}" data-errors="{escape(listed)}"><b>{escape(name)}</b>{body}</section>'


def _listed(documents: Document | Iterable[Document]) -> list[Document]:
    return [documents] if isinstance(documents, Document) else list(documents)


def _compared(
    gold: Document,
    predicted: Document,
    errors: list[Error],
    differing: list[str],
    sides: Sequence[str],
    colours: dict[str, str],
) -> str:
    gold_marks = [(error.gold, error.kind) for error in errors if error.gold]
    predicted_marks = [(error.predicted, error.kind) for error in errors if error.predicted]
    rows = [
        f'<small style="{_SIDE_STYLE}">{escape(side)}</small>'
        + document_html(document, _by_index(marks, document), colours)
        for side, document, marks in zip(sides, (gold, predicted), (gold_marks, predicted_marks), strict=True)
    ]
    note = f'<small style="color:{ERROR_COLOUR}">✗ details differ: {escape(", ".join(differing))}</small>'
    return f'<div style="{_GRID_STYLE}">{"".join(rows)}</div>{note if differing else ""}'


def _by_index(marks: Iterable[tuple[Entity, str]], document: Document) -> dict[int, str]:
    """Key each mark by its entity's index. If an entity is repeated, the later copies get the marks."""
    indices = map_reduce(range(len(document.entities)), document.entities.__getitem__)
    return {indices[entity].pop(): mark for entity, mark in marks}
