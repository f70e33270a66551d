"""A waiting list's report, as data frames, a page, a workbook or data files."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

import polars as pl

from ..display import table_text
from ..display.pages import is_page
from ..formats.output import replacing
from ..formats.tables import write_table
from ..runtime.errors import Losses
from .about import About
from .lists import marked, marked_parts, referral_lists
from .page import report_page, shown
from .register import Register
from .report_names import check_report_name
from .wording import Language, worded, wording
from .workbook import write_workbook


@dataclass(frozen=True, repr=False)
class Report:
    """`counts` are the tables with their terms' keys. A report to share has no `register`."""

    counts: Mapping[str, pl.DataFrame]
    about: About
    register: Register | None = None

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Polars frames, whole and with no referral's text; `to_pandas()` converts one."""
        tables = {name: frame.drop("key", "other_key", strict=False) for name, frame in self.counts.items()}
        if "waits" in tables:
            tables["waits"] = tables["waits"].with_columns(cut_off=pl.lit(self.about.cut_off, pl.Date))
        return tables

    @property
    def lists(self) -> dict[str, pl.DataFrame]:
        """The referrals behind the counts, with their ids and texts. A report to share has none."""
        return {name: marked(frame) for name, frame in self._lists().items()}

    def html(self, language: str = "es") -> str:
        return report_page(self.counts, self.register, self.about, Language.of(language))

    def text(self, language: str = "es") -> str:
        """The top of each table, for a terminal."""
        words = wording(Language.of(language))
        missing = words["withheld"] if self.about.for_sharing else None
        days = [words["columns"][name] for name in ("median_days", "p90_days")]
        parts = [self.about.cut_off_note(words), *[words["has_no_text"]] * self.about.for_sharing]
        tops = shown(self.counts)
        for name in filter(tops.__contains__, words["tables"]):
            frame = worded(tops[name], words, self.about.for_sharing)
            empty = [missing if dtype.is_numeric() else None for dtype in frame.dtypes]
            rows = [
                [gap if cell is None else cell for cell, gap in zip(row, empty, strict=True)] for row in frame.rows()
            ]
            parts.append(table_text(words["tables"][name], frame.columns, rows, days))
        return "\n\n".join(parts)

    def save(self, path: str | Path, language: str = "es") -> None:
        """Write an `.html` page, an `.xlsx` workbook, or all tables in one `.csv`, `.tsv` or `.parquet` file.

        A name with no extension is a folder, with each table and each list as CSV and as Parquet.
        """
        path, losses, words = check_report_name(Path(path)), Losses(), wording(Language.of(language))
        with replacing(path) as draft:
            if is_page(path):
                draft.write_text(self.html(language), encoding="utf-8", errors="replace")
            elif path.suffix.lower() == ".xlsx":
                write_workbook(self.counts, self._lists(), self.about, words, draft, losses)
            elif path.suffix:
                named = (frame.select(pl.lit(name).alias("table"), pl.all()) for name, frame in self.tables.items())
                write_table([pl.concat(named, how="diagonal")], draft, losses)
            else:
                self._write_folder(draft, losses)
        losses.report(path)

    def _lists(self) -> dict[str, pl.DataFrame]:
        lists = referral_lists(self.register) if self.register else {}
        return {name: query.collect() for name, query in lists.items()}

    def _write_folder(self, folder: Path, losses: Losses) -> None:
        folder.mkdir()
        tables, lists = self.tables, self._lists()
        for suffix in (".csv", ".parquet"):
            for name, table in tables.items():
                write_table([table], folder / f"{name}{suffix}", losses)
            for name, referrals in lists.items():
                write_table(marked_parts(referrals), folder / f"list_{name}{suffix}", losses)

    def __repr__(self) -> str:
        return f"Report({self.about.source!r}, tables: {', '.join(self.counts)})"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook. In it, a link to a section would load the notebook.
        page = escape(self.html().replace('<a href="#', '<a hidden href="#'))
        return f'<iframe sandbox="allow-scripts" srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'
