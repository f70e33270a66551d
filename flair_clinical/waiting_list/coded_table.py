"""A table of referrals, row for row, with the codes added."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from ..coding.catalogue import category_of, chapter_of
from ..coding.coder import Coder
from ..coding.term_files import load_coder
from ..coding.terms import distinct_diseases
from ..display import table_text
from ..formats.files import suffix_of
from ..formats.output import writing
from ..formats.tables import TableOptions, input_name, write_table
from ..formats.tables.grid import FILE_ROW
from ..formats.tables.typed import with_types
from ..formats.tables.workbook import WorkbookTable
from ..models import Tagger
from ..pipeline.tagging import tagger_of
from ..records.statuses import DISEASE, MEDICATION, PROCEDURE, Status
from ..runtime.errors import InputError, Losses, log
from .batches import read_referrals, referral_reader
from .referrals import Referral

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("code", "title", "category", "chapter", "status"), pl.String),
    "score": pl.Float64,
    "review": pl.Boolean,
    **dict.fromkeys(("other_codes", "medications", "pending_procedures", "family_history"), pl.String),
}
_SHOWN_CHARACTERS = 50
# A stored cell is a Python object, so few are held at a time.
_STORED_ROWS = 2_000


def code_table(
    table: Any,
    model: str | Path | Tagger = "es-referrals",
    *,
    column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    corrections: str | Path | None = None,
    terminology: str | Path | None = None,
    abbreviations: str | Path | None = None,
    workers: int | None = None,
) -> Any:
    """A file or a frame with its codes added: a pandas frame for a pandas frame, and otherwise a Polars one."""
    table = table.collect() if isinstance(table, pl.LazyFrame) else table
    coder = load_coder(terminology, abbreviations, corrections, column)
    return CodedTable(table, model, TableOptions(column, sheet=sheet, encoding=encoding), coder, workers).frame()


class CodedTable:
    def __init__(
        self, source: Any, model: str | Path | Tagger, options: TableOptions, coder: Coder, workers: int | None
    ) -> None:
        self._source, self._coder, self._workers = source, coder, workers
        self._table, self._text = options.open(source)
        self._tagger = tagger_of(model, coder)
        if DISEASE in self._tagger.entity_types and not self._tagger.answers.coder:
            raise InputError("this model gives no codes: it does not read Spanish, or its config has codes=False")
        if not self._tagger.config.statuses:
            raise InputError("this model's config has statuses=False, so it would code denied and relatives' diseases")
        self._header = [input_name(name, COLUMNS, self._table.columns) for name in self._table.columns]

    def frame(self) -> Any:
        """A frame's own columns, and a Parquet file's, keep their types."""
        if isinstance(self._source, str | Path):
            return pl.concat(self._named())
        added = pl.concat(added for _, added in self._batches([]))
        if isinstance(self._source, pl.DataFrame):
            return self._source.rename(dict(zip(self._source.columns, self._header, strict=True))).hstack(added)
        renamed = {
            name: input_name(name, COLUMNS, self._source.columns)
            for name in self._source.columns
            if isinstance(name, str)
        }
        return self._source.rename(columns=renamed).assign(
            **added.to_pandas().set_axis(self._source.index).to_dict("series")
        )

    def save(self, path: Path) -> None:
        """A failure leaves the rows so far in `path` + `.partial`."""
        suffix, losses = path.suffix.lower(), Losses()
        separator = self._table.separator if suffix == suffix_of(self._source) else None
        frames = self._named() if suffix == ".parquet" else self._for_sheet() if suffix == ".xlsx" else self._for_text()
        with closing(frames), writing(frames, path, keep_partial=True) as (pending, draft):
            write_table(pending, draft, losses, "codes", separator, [*self._header, *COLUMNS])
        losses.report(path)

    def texts(self) -> Iterator[str]:
        """The codes beside the start of each text, for a terminal."""
        for rows, added in self._batches([]):
            texts = rows["text"].str.replace_all(r"\s+", " ").str.head(_SHOWN_CHARACTERS)
            review = pl.when("review").then(pl.lit("review"))
            shown = added.select(rows["row"], texts, "code", "status", review.alias("review"), "title")
            if len(shown):
                yield table_text(self._table.name, shown.columns, shown.fill_null("").rows())

    def _named(self) -> Generator[pl.DataFrame]:
        """Frames with the input's columns and ours. A frame needs distinct names, so a repeated one gets a number."""
        names: list[str] = []
        for number, name in enumerate(self._header, 1):
            is_repeat = name in names
            while is_repeat and (name in names or name in self._header):
                name = f"{name}_{number}"
            names.append(name)
        for given, added in self._as_parquet(path) if (path := self._parquet()) else self._as_text():
            given.columns = names
            yield given.hstack(added)

    def _for_text(self) -> Generator[pl.DataFrame]:
        return (given.hstack(added) for given, added in self._as_text())

    def _for_sheet(self) -> Generator[pl.DataFrame]:
        """A workbook's cells are copied as they are stored."""
        if not isinstance(self._table, WorkbookTable):
            yield from (with_types(given, self._parquet()).hstack(added) for given, added in self._as_text())
            return
        with self._table.stored_cells() as cells:
            for rows, added in self._batches([FILE_ROW]):
                for start in range(0, len(rows) or 1, _STORED_ROWS):
                    part = slice(start, start + _STORED_ROWS)
                    yield cells(rows[str(FILE_ROW)][part]).hstack(added[part])

    def _as_text(self) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """The input's columns go by their indices, since Polars takes a name such as `^a.*$` for a pattern."""
        for rows, added in self._batches(list(range(len(self._header)))):
            yield rows.drop("row", "text").select(pl.all().replace("", None)), added

    def _as_parquet(self, path: Path) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        typed, done = pl.scan_parquet(path), 0
        for _, added in self._batches([]):
            yield typed.slice(done, len(added)).collect(), added
            done += len(added)

    def _parquet(self) -> Path | None:
        return path if suffix_of(path := Path(self._source)) == ".parquet" else None

    def _batches(self, indices: list[int]) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """The input's `row`, `text` and the columns at `indices`, beside our columns. There is at least one batch."""
        columns = {"text": self._text} | {str(index): index for index in indices}
        counts, losses = {"rows": 0, "coded": 0, "to review": 0}, Losses()
        with referral_reader(self._tagger, self._coder, self._workers) as read:
            for rows, distinct, referrals in read_referrals(self._table, columns, read, losses):
                answers = pl.DataFrame(list(map(_values, referrals)), COLUMNS, orient="row")
                added = (
                    rows.select("text")
                    .join(answers.hstack([distinct["text"]]), "text", "left", maintain_order="left")
                    .drop("text")
                )
                counts["rows"] += len(added)
                counts["coded"] += added["code"].count()
                counts["to review"] += int(added["review"].sum())
                yield rows, added
        losses.report(self._table.name)
        if not counts["rows"]:
            yield (
                pl.DataFrame(schema={"row": pl.UInt32} | dict.fromkeys(columns, pl.String)),
                pl.DataFrame(schema=COLUMNS),
            )
        log.info("%s: %s", self._table.name, "; ".join(f"{name}: {count:,}" for name, count in counts.items()))


def _values(referral: Referral) -> tuple[Any, ...]:
    terms = referral.terms()
    diseases = terms[DISEASE, Status.PATIENT]
    principal: tuple[Any, ...] = (None,) * 6
    if referral.principal and (term := referral.principal.mention.term).code:
        (_, status, _), icd, score = referral.principal
        principal = (
            term.code,
            term.name,
            category_of(icd) or None,
            chapter_of(icd) if icd else None,
            status.value,
            score,
        )
        # Its words may be the whole text's, and so include those of every other disease.
        by_code = term._replace(claims=frozenset())
        diseases = [other for other in diseases if len(distinct_diseases([by_code, other])) > 1]
    lists = (
        [other.code for other in diseases if other.code],
        [other.name for other in terms[MEDICATION, Status.PATIENT]],
        [other.name for other in terms[PROCEDURE, Status.PENDING]],
        [f"{other.name} ({other.code})" if other.code else other.name for other in terms[DISEASE, Status.RELATIVE]],
    )
    return *principal, referral.needs_review, *("; ".join(items) or None for items in lists)
