"""HTML pages that stand alone and make no network request."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from ..formats.output import replacing
from ..runtime.errors import InputError
from .tables import table_html

_STYLE = (
    "body{font-family:sans-serif;max-width:66em;margin:2em auto;padding:0 1em}img{max-width:100%}"
    ".dataframe{border-collapse:collapse;border:0;font-size:0.9em;margin-bottom:1.5em}"
    ".dataframe td,.dataframe th{border:0;border-bottom:1px solid #ddd;padding:3px 10px}"
)


def page(title: str, body: str) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en">{head}<body>{body}</body></html>\n'


def is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def check_page_name(path: Path) -> Path:
    if not is_page(path):
        raise InputError(f"{path}: expected a name that ends in .html")
    return path


def save_page(parts: Iterable[Any], path: str | Path, title: str = "Entities") -> None:
    """Write documents, views, results and plots, or whatever else shows itself in a notebook, as one page."""
    body = "".join(map(_whole_html, parts))
    write_page(page(title, f"<h1>{escape(title)}</h1>{body}"), Path(path))


def write_page(html: str, path: Path) -> None:
    with replacing(check_page_name(path)) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")


def _whole_html(part: Any) -> str:
    from polars import DataFrame

    return table_html(part, amounts=part.columns) if isinstance(part, DataFrame) else part._repr_html_()
