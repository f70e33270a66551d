"""A waiting list's indicators, as data frames, a page or a workbook."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import polars as pl

from ..display import table_text
from ..formats.output import replacing
from ..formats.tables import write_sheets
from ..runtime.errors import InputError, Losses
from .page import Example, ModelNotes, report_page, shown
from .wording import Language, wording

_SUFFIXES = (".html", ".htm", ".xlsx")


@dataclass(frozen=True, repr=False)
class Report:
    """`counts` are the tables, each with the row numbers of its `examples`; `examples` is None in a report to share."""

    counts: Mapping[str, pl.DataFrame]
    source: str
    model: ModelNotes
    examples: Mapping[int, Example] | None = None
    group_column: str | None = None

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Polars frames, whole and with no referral's text; `to_pandas()` converts one."""
        return {name: _figures(frame) for name, frame in self.counts.items()}

    def html(self, language: str = "es") -> str:
        return report_page(
            self.counts, self.examples, Language.of(language), self.source, self.group_column, self.model
        )

    def text(self, language: str = "es") -> str:
        """The page's tables, for a terminal."""
        words = wording(Language.of(language))
        return "\n\n".join(
            table_text(name, frame.columns, frame.rows()) for name, frame in _worded(shown(self.counts), words).items()
        )

    def save(self, path: str | Path, language: str = "es") -> None:
        """Write one self-contained `.html` page, or an `.xlsx` workbook with a sheet for each table."""
        path, losses = check_report_name(Path(path)), Losses()
        with replacing(path) as draft:
            if path.suffix.lower() == ".xlsx":
                write_sheets(
                    {name: [frame] for name, frame in _worded(self.counts, wording(Language.of(language))).items()},
                    draft,
                    losses,
                )
            else:
                draft.write_text(self.html(language), encoding="utf-8", errors="replace")
        losses.report(path)

    def __repr__(self) -> str:
        return f"Report({self.source!r}, tables: {', '.join(self.counts)})"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        return f'<iframe sandbox srcdoc="{escape(self.html())}" style="width:100%;height:40em;border:0"></iframe>'


def _figures(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.drop("examples", "key", "other_key", strict=False)


def _worded(tables: Mapping[str, pl.DataFrame], words: Mapping[str, Any]) -> dict[str, pl.DataFrame]:
    return {
        words["tables"][name]: _figures(frame)
        .with_columns(pl.col("^measure$").replace(words["measures"]))
        .rename(words["columns"], strict=False)
        for name, frame in tables.items()
    }


def check_report_name(path: Path) -> Path:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a report is written as .html or .xlsx")
    return path
