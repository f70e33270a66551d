"""Pages that set two annotations of the same texts against each other, and show the texts a few at a time."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from ..evaluation import ErrorAnalysis, Tabular
from ..evaluation.tables import ALL
from ..records import Document
from .pages import asset, page, whole_html, write_page
from .plots import plot_confusion, plot_errors
from .tables import side_by_side, table_html
from .views import View, confusion_key, error_key, view


def save_evaluation(
    results: Iterable[Tabular],
    errors: ErrorAnalysis,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    path: Path,
) -> None:
    """Each count of errors leads to the texts that have them."""
    tables = (
        table_html(
            errors.by_kind(), (), "Errors by kind", lambda kind, name: error_key(kind, ALL) * (name == "errors")
        ),
        table_html(errors.by_type(), (), "Errors by type", lambda name, kind: error_key(kind, name)),
        # The diagonal counts the right entities too.
        table_html(errors.confusion(), (), "Confusion", lambda *types: confusion_key(*types) * (len({*types}) > 1)),
    )
    parts = (
        "<h2>Scores</h2>",
        *map(whole_html, results),
        '<h2>Errors</h2><p class="note on-screen">Choose a count to see its texts.</p>',
        side_by_side(tables),
        side_by_side(f"<div>{whole_html(plot(errors))}</div>" for plot in (plot_errors, plot_confusion)),
        _texts("Texts with errors", view(gold, predicted, only_differences=True)),
    )
    write_page(page("Evaluation", "".join(parts), script=asset("texts.js")), path)


def save_agreement(agreement: Tabular, views: Mapping[tuple[str, str], View], path: Path) -> None:
    texts = (_texts(f"Where {first} and {second} differ", shown) for (first, second), shown in views.items())
    write_page(page("Agreement", whole_html(agreement) + "".join(texts), script=asset("texts.js")), path)


def _texts(title: str, shown: View) -> str:
    status = '<p><b class="status" role="status"></b> <button class="all" hidden>Show all</button></p>'
    more = '<button class="more" hidden>Show more</button>'
    return f'<div class="texts"><h2>{escape(title)}</h2>{status}{shown.html}{more}</div>'
