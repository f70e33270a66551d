"""The frame of every HTML page. A page stands alone and makes no network request."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any

from ..formats.output import replacing
from ..runtime.errors import InputError
from .tables import table_html

_ASSETS = Path(__file__).parent / "assets"
_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:"


def page(title: str, body: str, language: str = "en", script: str = "") -> str:
    """The browser runs `script` and no other, since the policy names its hash."""
    policy = _POLICY
    if script:
        policy += f"; script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
        script = f'<script type="module">{script}</script>'
    return f"""<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="google" content="notranslate">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{asset("page.css")}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{body}{script}
</body>
</html>
"""


def asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def check_page_name(path: Path) -> Path:
    if not is_page(path):
        raise InputError(f"{path}: expected a name that ends in .html")
    return path


def save_page(parts: Iterable[Any], path: str | Path, title: str = "Entities") -> None:
    """Write documents, views, results and plots, or whatever else shows itself in a notebook, as one page."""
    write_page(page(title, "".join(map(whole_html, parts))), Path(path))


def write_page(html: str, path: Path) -> None:
    with replacing(check_page_name(path)) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")


def whole_html(part: Any) -> str:
    from polars import DataFrame

    return table_html(part, amounts=part.columns) if isinstance(part, DataFrame) else part._repr_html_()
