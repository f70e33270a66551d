"""A report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..models import NestedTagger
from ..records.statuses import DISEASE, Status, status_named_by
from .referrals import Mention
from .sharing import FEWEST_SHARED_ROWS
from .wording import Language, wording

_TOP_ROWS = 20
_TOP_ROWS_OF_A_PART = {"group": 10, "month": 5}
_MOST_PARTS = 60
_LONGEST_PLAIN_STRETCH = 240


class ModelNotes(NamedTuple):
    """What a page says of the model. `evaluation` has the name of some `data`, and `scores` on it by name."""

    knows_context: bool
    evaluation: Mapping[str, Any] | None
    dev_f1: float

    @classmethod
    def of(cls, tagger: NestedTagger) -> ModelNotes:
        card, config = tagger.model_card or {}, tagger.config
        named = status_named_by(config.scheme.attributes.get(DISEASE, ()), config.status_attributes)
        knows_context = config.statuses and bool(tagger.answers.status_tagger or named == Status.NEGATED)
        # A model that went on from another was scored in part against that one's labels.
        histories = [] if card.get("trained_before") else card.get("histories", [])
        dev_f1 = min((max(history["dev_scores"]) for history in histories), default=0.0)
        return cls(knows_context, card.get("evaluation"), dev_f1)


class Example(NamedTuple):
    row: int
    id: str | None
    text: str
    mentions: list[Mention]

    def pieces(self) -> Iterator[tuple[str, Mention | None]]:
        """The text, cut into its outermost mentions and the stretches between them, of which long ones are abridged."""
        position = 0
        for mention in self.mentions:
            if mention.entity.start >= position:
                yield _abridged(self.text[position : mention.entity.start]), None
                yield mention.entity.text, mention
                position = mention.entity.end
        yield _abridged(self.text[position:]), None


def shown(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """The part of each table that fits on a page: the largest groups, the latest months, the commonest terms."""
    parts = {}
    for name, frame in tables.items():
        kind, _, view = name.partition("_by_")
        if view:
            names = tables[f"summary_by_{view}"].select(view).unique(maintain_order=True)
            names = names.head(_MOST_PARTS) if view == "group" else names.tail(_MOST_PARTS)
            frame = frame.join(names, on=view, how="semi", nulls_equal=True, maintain_order="left")
            is_top = pl.int_range(pl.len()).over(view) < _TOP_ROWS_OF_A_PART[view]
            parts[name] = frame.filter(is_top) if kind == "diseases" else frame
        else:
            parts[name] = frame.head(_TOP_ROWS)
    return parts


def report_page(
    tables: Mapping[str, pl.DataFrame],
    examples: Mapping[int, Example] | None,
    language: Language,
    source: str,
    group_column: str | None,
    model: ModelNotes,
) -> str:
    words = wording(language)
    marks = str.maketrans(",.", words["thousands_and_decimal_marks"])
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = lambda value: f"{value:,}".translate(marks)
    environment.filters["percent"] = lambda value: f"{100 * value:.1f}\xa0%".translate(marks)
    environment.filters["example"] = (examples or {}).get
    parts = shown(tables)
    return environment.get_template("report.html").render(
        words=words,
        language=language.value,
        source=source,
        group_column=group_column,
        tables={name: frame.to_dicts() for name, frame in parts.items()},
        sizes={name: len(frame) for name, frame in tables.items()}
        | {
            view: tables[f"summary_by_{view}"][view].n_unique()
            for view in _TOP_ROWS_OF_A_PART
            if f"summary_by_{view}" in tables
        },
        coded_share=_coded_share(tables["diseases"]),
        has_examples=examples is not None,
        trend=_trend(tables["summary_by_month"]) if "summary_by_month" in parts else [],
        fewest_shared_rows=FEWEST_SHARED_ROWS,
        **model._asdict(),
    )


def _trend(summary: pl.DataFrame) -> list[dict[str, Any]]:
    """The run of months that holds most rows, empty ones included: a mistyped year must not fill the chart."""
    rows = {(month, measure): count for month, measure, count in summary.select("month", "measure", "rows").iter_rows()}
    totals = summary.filter(measure="rows").drop_nulls("month").with_columns(pl.col("month").str.to_date("%Y-%m"))
    if totals.is_empty():
        return []
    runs = totals.rolling("month", period=f"{_MOST_PARTS}mo").agg(pl.col("rows").sum(), first=pl.col("month").min())
    last, _, first = runs.sort("rows", "month").row(-1)
    months = pl.date_range(first, last, "1mo", eager=True).dt.strftime("%Y-%m")
    return [
        {"month": month, **{name: rows.get((month, name), 0) for name in ("rows", "with_disease")}} for month in months
    ]


def _coded_share(diseases: pl.DataFrame) -> float:
    return (
        diseases.select(pl.col("rows").filter(pl.col("code").is_not_null()).sum() / pl.col("rows").sum())
        .fill_nan(0)
        .item()
    )


def _abridged(text: str) -> str:
    half = _LONGEST_PLAIN_STRETCH // 2
    return text if len(text) <= _LONGEST_PLAIN_STRETCH else f"{text[:half]} […] {text[-half:]}"
