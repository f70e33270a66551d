"""CSV and TSV as people save them.

Python's `csv` cuts the records: Polars could stream other encodings only through a temporary copy of patient data, and
refuses the stray quotes that typed text has.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from more_itertools import chunked

from ...records.limits import MAX_COLUMNS, check_limit
from ...runtime.errors import InputError, Losses, until_failure
from ..files import suffix_of
from ..text_files import TextFile, line_count
from .furniture import Kind
from .grid import GridTable
from .header import HEAD_ROWS
from .layout import Layout
from .names import Tiers
from .quotes import QuoteCheck
from .table import BATCH_ROWS

_SEPARATORS = ",;\t|"
_ROWS_AT_ONCE = 5000
_SPACES_AFTER_LAST_QUOTE = re.compile(r'(?<!")((?:"")*") +(?=[\r\n]*$)')


class DelimitedTable(GridTable):
    separator: str

    def __init__(self, path: Path, wanted: Tiers, encoding: str | None = None) -> None:
        self.path, self._file = path, TextFile(path, encoding=encoding)
        # Of separators that do equally well, as in a file of one column, the first is taken.
        separators = sorted(_SEPARATORS, key=lambda separator: (separator == "\t") != (suffix_of(path) == ".tsv"))
        layouts = {separator: Layout(_head(self._file, separator), wanted) for separator in separators}
        self.separator = max(layouts, key=lambda each: (layouts[each].header.rank, len(layouts[each].columns)))
        super().__init__(str(path), layouts[self.separator])

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        # In a file of one column, a line is a record whatever it says.
        return super()._frames(indices, losses) if len(self.columns) > 1 else self._rows(losses)

    def _rows(self, losses: Losses) -> Iterator[pl.DataFrame]:
        schema = [(str(index), pl.String) for index in range(len(self.columns))]
        self.size = self.size or line_count(self.path)
        with until_failure(self._records(losses)) as records:
            frames = (
                pl.DataFrame(dict(zip(dict(schema), zip(*rows, strict=True), strict=True)), schema)
                for rows in chunked(records, _ROWS_AT_ONCE)
            )
            yield from map(pl.concat, chunked(frames, BATCH_ROWS // _ROWS_AT_ONCE))

    def _records(self, losses: Losses) -> Iterator[list[str]]:
        """Rows as wide as the header, up to a bad one. Where the header is one column, a line is one value."""
        width, above = len(self.columns), self.layout.header.stop
        separator = self.separator if width > 1 else "\x1f"
        header_line = "".join(islice(self._file.lines(), above - 1, above))
        quotes = QuoteCheck(separator, width, self.layout.coded, is_spaced=f"{separator} " in header_line)
        reader, line = _reader(self._file.lines(), separator, strict=True), 0
        try:
            for number, row in enumerate(reader):
                if reader.line_num > line + 1:
                    swallowed, is_certain = quotes.swallowed(row)
                    if is_certain:
                        problem = f"a quote opens here and swallows the rows up to line {reader.line_num}"
                        raise InputError(f"{self.path}, line {line + 1}: {problem}; close it or remove it")
                    losses["lines that may be rows but are inside a quoted value; check the quotes"] += swallowed
                if number < above:
                    pass
                elif len(row) == width:
                    yield row
                elif any(cell.strip() for cell in row[width:]):
                    problem = f"has {len(row)} values where the header has {width}"
                    advice = f"a value that holds {separator!r} must be in quotes"
                    raise InputError(f"{self.path}, line {line + 1}: {problem}; {advice}")
                elif row or width > 1:
                    is_short = any(row) and len(row) < width
                    losses["rows with fewer values than the header, perhaps from a line break outside quotes"] += (
                        is_short
                    )
                    yield (row + [""] * width)[:width]
                else:
                    losses[f"{Kind.EMPTY} passed over"] += 1
                line = reader.line_num
        except csv.Error:
            limit = csv.field_size_limit()
            problem = f"a value starts with a quote and does not end with one, or has over {limit:,} characters"
            raise InputError(f"{self.path}, line {line + 1}: {problem}") from None


def _head(file: TextFile, separator: str) -> list[list[str]]:
    """The first rows, up to a bad one, which is named when the records are read."""
    rows: list[list[str]] = []
    try:
        for row in islice(_reader(file.lines(), separator, strict=False), HEAD_ROWS):
            check_limit(
                len(row), MAX_COLUMNS, "columns", f"{file.path}, line {len(rows) + 1}", "check its line endings"
            )
            rows.append(row)
    except csv.Error:
        pass
    except InputError:
        if not rows:
            raise
    return rows


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    tidy = (_SPACES_AFTER_LAST_QUOTE.sub(r"\1", line) if " " in line[-3:] else line for line in lines)
    return csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=strict)
