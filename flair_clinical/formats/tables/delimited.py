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
from more_itertools import chunked, mark_ends

from ...errors import InputError, Losses, until_failure
from ...limits import MAX_COLUMNS, check_limit
from ..text_files import TextFile, line_count
from .names import HEAD_ROWS, Tiers, find_header
from .table import BATCH_ROWS, Table, without_furniture

_SEPARATORS = ";\t,|"
_ROWS_AT_ONCE = 5000
_SPACES_AFTER_LAST_QUOTE = re.compile(r'(?<!")((?:"")*") +(?=[\r\n]*$)')


class DelimitedTable(Table):
    def __init__(self, path: Path, wanted: Tiers, encoding: str | None = None) -> None:
        self.path, self.name, self._file = path, str(path), TextFile(path, encoding=encoding)
        heads = {separator: _head(self._file, separator) for separator in _SEPARATORS}
        headers = {separator: find_header(rows, wanted) for separator, rows in heads.items()}
        self._separator = max(headers, key=headers.__getitem__)
        rows, self._rows_above = heads[self._separator], headers[self._separator].rows_above
        self.columns = [name.strip() for name in rows[self._rows_above]] if rows else []

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        schema = [(str(index), pl.String) for index in range(len(self.columns))]
        frames: list[pl.DataFrame] = []
        self.size = self.size or line_count(self.path)
        with until_failure(self._records(losses)) as records:
            for _, is_last, rows in mark_ends(chunked(records, _ROWS_AT_ONCE)):
                frame = pl.DataFrame(dict(zip(dict(schema), zip(*rows, strict=True), strict=True)), schema)
                if frame.width > 1:
                    frame = without_furniture(frame, self.columns, indices[0], losses)
                frames.append(frame.select(pl.nth(indices)))
                if is_last or len(frames) * _ROWS_AT_ONCE >= BATCH_ROWS:
                    yield pl.concat(frames)
                    frames = []

    def _records(self, losses: Losses) -> Iterator[list[str]]:
        """Rows as wide as the header, up to a bad one. Where the header is one column, a line is one value."""
        width = len(self.columns)
        reader, line = _reader(self._file.lines(), self._separator if width > 1 else "\x1f", strict=True), 0
        try:
            for number, row in enumerate(reader):
                if number <= self._rows_above:
                    pass
                elif len(row) > width and any(cell.strip() for cell in row[width:]):
                    problem = f"has {len(row)} values where the header has {width}"
                    advice = f"a value that holds {self._separator!r} must be in quotes"
                    raise InputError(f"{self.path}, line {line + 1}: {problem}; {advice}")
                elif len(row) == width:
                    yield row
                elif any(row):
                    losses["rows with fewer values than the header, perhaps from a line break outside quotes"] += (
                        len(row) < width
                    )
                    yield (row + [""] * width)[:width]
                else:
                    losses["empty rows passed over"] += 1
                if reader.line_num > line + 2 and self._separator != "," and width > 2:
                    inner = (part for cell in row for part in cell.splitlines()[1:-1])
                    swallowed = sum(part.count(self._separator) == width - 1 for part in inner)
                    losses["lines that look like rows but are inside a quoted value; check the quotes"] += swallowed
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
