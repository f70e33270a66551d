"""Many documents at once, alone or against a second annotation of the same texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from more_itertools import map_reduce

from ..evaluation import analyze_errors
from ..evaluation.detail_scores import differing_details
from ..evaluation.error_analysis import FALSE_NEGATIVE, FALSE_POSITIVE, WRONG_LABEL, WRONG_LABEL_AND_SPAN, WRONG_SPAN
from ..evaluation.pairing import name_of, paired
from ..records import Document, Entity
from .html import ERROR_COLOUR, NO_FORMULAS, document_html, hues_of
from .pages import save_page

_ERROR_LABELS = {
    FALSE_POSITIVE: "extra",
    FALSE_NEGATIVE: "missed",
    WRONG_LABEL: "label",
    WRONG_LABEL_AND_SPAN: "label, span",
    WRONG_SPAN: "span",
}
_SECTION_STYLE = "border-top:1px solid #8884;padding:0.6em 0"
_GRID_STYLE = "display:grid;grid-template-columns:fit-content(10em) minmax(0,1fr);gap:0.8em"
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
    hues = hues_of([*gold, *guesses])
    if predicted is None:
        bodies = [document_html(document, hues=hues) for document in gold]
    else:
        subtyped = all(any(e.subtype for document in side for e in document.entities) for side in (gold, guesses))
        bodies = [
            _compared(*pair, differing_details(*pair, subtyped), sides, hues, only_differences)
            for pair in paired(gold, guesses)
        ]
    sections = "".join(
        f'<section style="{_SECTION_STYLE}"><b>{escape(name_of(document, number))}</b>{body}</section>'
        for number, (document, body) in enumerate(zip(gold, bodies, strict=True), start=1)
        if body
    )
    return View(f'<div class="{NO_FORMULAS}">{sections or "<p>Nothing to show.</p>"}</div>')


def _listed(documents: Document | Iterable[Document]) -> list[Document]:
    return [documents] if isinstance(documents, Document) else list(documents)


def _compared(
    gold: Document,
    predicted: Document,
    differing: list[str],
    sides: Sequence[str],
    hues: dict[str, int],
    only_differences: bool,
) -> str:
    errors = analyze_errors([gold], [predicted]).errors
    if only_differences and not (errors or differing):
        return ""
    gold_marks = [(error.gold, _ERROR_LABELS[error.kind]) for error in errors if error.gold]
    predicted_marks = [(error.predicted, _ERROR_LABELS[error.kind]) for error in errors if error.predicted]
    rows = [
        f'<small style="{_SIDE_STYLE}">{escape(side)}</small>'
        + document_html(document, _by_index(marks, document), hues)
        for side, document, marks in zip(sides, (gold, predicted), (gold_marks, predicted_marks), strict=True)
    ]
    note = f'<small style="color:{ERROR_COLOUR}">✗ details differ: {escape(", ".join(differing))}</small>'
    return f'<div style="{_GRID_STYLE}">{"".join(rows)}</div>{note if differing else ""}'


def _by_index(marks: Iterable[tuple[Entity, str]], document: Document) -> dict[int, str]:
    """Key each mark by its entity's index. If an entity is repeated, the later copies get the marks."""
    indices = map_reduce(range(len(document.entities)), document.entities.__getitem__)
    return {indices[entity].pop(): mark for entity, mark in marks}
