"""A report as one HTML page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..coding.catalogue import is_visit
from ..display.pages import page
from .about import About
from .facts import CODED_STATUSES, ROW_STATUSES
from .indicators import SIZE_TABLES, VIEWS
from .lists import PRIORITY_LISTS, pieces, referral_lists
from .page_data import MOST_CHARACTERS, MOST_ROWS, page_data
from .register import Register
from .wording import Language, wording

_TEMPLATES = Path(__file__).parent / "templates"
_TOP_ROWS = 10
_TOP_ROWS_OF_A_PART = 5
_MOST_PARTS = 60
_CHARACTERS_AROUND_A_MENTION = 90


def shown(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """The part of each table that a reader is shown: the largest groups, the latest months, the commonest terms."""
    parts = {}
    for name, frame in tables.items():
        kind, _, view = name.partition("_by_")
        if view in VIEWS:
            names = tables[f"summary_by_{view}"].select(view).unique(maintain_order=True)
            names = names.head(_MOST_PARTS) if view == "group" else names.tail(_MOST_PARTS)
            frame = frame.join(names, on=view, how="semi", nulls_equal=True, maintain_order="left")
            is_top = pl.int_range(pl.len()).over(view) < _TOP_ROWS_OF_A_PART
            parts[name] = frame if kind == "summary" else frame.filter(is_top)
        else:
            parts[name] = frame.head(_MOST_PARTS if name in ("summary", "chapters", "groups") else _TOP_ROWS)
    return parts


def report_page(tables: Mapping[str, pl.DataFrame], register: Register | None, about: About, language: Language) -> str:
    words = wording(language)
    marks = str.maketrans(",.", words["thousands_and_decimal_marks"])
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value: f"{int(value + 0.5):,}".translate(marks)
    environment.filters["percent"] = lambda value: f"{100 * value:.1f}\xa0%".translate(marks)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    data = page_data(register) if register else None
    diagnoses = tables["categories"].drop_nulls("category")
    growth = tables.get("changes_by_category", pl.DataFrame(schema={"growth": pl.Int64}))
    body = environment.get_template("report.html").render(
        words=words,
        about=about,
        data=data,
        tables={name: frame.to_dicts() for name, frame in shown(tables).items()},
        sizes={name: len(frame) for name, frame in tables.items()},
        summary={line["measure"]: line for line in tables["summary"].to_dicts()},
        diagnoses=diagnoses.head(_TOP_ROWS).to_dicts(),
        commonest=[line for line in diagnoses.to_dicts() if not is_visit(line["category"])][:1],
        categories=_by_column(tables["categories"], "chapter"),
        codes=_by_column(tables["codes"], "category"),
        growing=growth.filter(pl.col("growth") > 0).head(_TOP_ROWS).to_dicts(),
        lists=_longest_waiting(register) if register else {},
        trend=_trend(tables["summary_by_month"]) if "summary_by_month" in tables else [],
        coded_statuses=CODED_STATUSES,
        row_statuses=ROW_STATUSES,
        size_tables=SIZE_TABLES,
        most_rows=MOST_ROWS,
        most_characters=MOST_CHARACTERS,
    )
    script = (_TEMPLATES / "referrals.js").read_text(encoding="utf-8") if data else ""
    return page(words["title"], body, language.value, script)


def _by_column(table: pl.DataFrame, column: str) -> dict[str, list[dict[str, Any]]]:
    return {value: part.to_dicts() for (value,), part in table.partition_by(column, as_dict=True).items()}


def _longest_waiting(register: Register) -> dict[str, list[dict[str, Any]]]:
    """The first rows of each list that stands on the page itself, and so is printed with it."""
    return {
        name: query.head(_TOP_ROWS).collect().with_columns(pieces(_CHARACTERS_AROUND_A_MENTION)).to_dicts()
        for name, query in referral_lists(register).items()
        if name in (*PRIORITY_LISTS, "longest_waits")
    }


def _trend(summary: pl.DataFrame) -> list[dict[str, Any]]:
    """The run of months that holds most rows, empty ones included: a mistyped year must not fill the chart."""
    totals = summary.filter(measure="rows").drop_nulls("month").select("month", "rows")
    if totals.is_empty():
        return []
    dated = totals.with_columns(pl.col("month").str.to_date("%Y-%m"))
    runs = dated.rolling("month", period=f"{_MOST_PARTS}mo").agg(pl.col("rows").sum(), first=pl.col("month").min())
    last, _, first = runs.sort("rows", "month").row(-1)
    months = pl.date_range(first, last, "1mo", eager=True).dt.strftime("%Y-%m").to_frame("month")
    return months.join(totals, on="month", how="left", maintain_order="left").to_dicts()
