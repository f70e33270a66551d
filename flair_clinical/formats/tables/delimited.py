"""CSV and TSV as people save them.

Python's `csv` cuts the records: Polars could stream other encodings only through a temporary copy of patient data, and
refuses the stray quotes that typed text has.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import polars as pl
from more_itertools import chunked, mark_ends

from ...errors import InputError, Losses
from ..files import open_text
from .names import HEAD_ROWS, Tiers, find_header
from .table import BATCH_ROWS, Table, without_furniture

_SEPARATORS = ";\t,|"
_ROWS_AT_ONCE = 5000
_SPACES_AFTER_LAST_QUOTE = re.compile(r'(?<!")((?:"")*") +(?=[\r\n]*$)')


class DelimitedTable(Table):
    def __init__(self, path: Path, wanted: Tiers) -> None:
        self.path, self.name = path, str(path)
        with open_text(path) as file:
            heads = {separator: _head(file, separator) for separator in _SEPARATORS}
        headers = {separator: find_header(rows, wanted) for separator, rows in heads.items()}
        self._separator = max(headers, key=headers.__getitem__)
        rows, self._rows_above = heads[self._separator], headers[self._separator].rows_above
        self.columns = [name.strip() for name in rows[self._rows_above]] if rows else []

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        schema = [(str(index), pl.String) for index in range(len(self.columns))]
        frames: list[pl.DataFrame] = []
        failures: list[InputError] = []
        done = 0
        with open_text(self.path) as file:
            for _, is_last, rows in mark_ends(chunked(self._records(file, losses, failures), _ROWS_AT_ONCE)):
                frame = pl.DataFrame(dict(zip(dict(schema), zip(*rows, strict=True), strict=True)), schema)
                if frame.width > 1:
                    frame = without_furniture(frame, self.columns, indices[0], losses)
                frames.append(frame.select(pl.nth(indices)))
                done += len(frame)
                if is_last or len(frames) * _ROWS_AT_ONCE >= BATCH_ROWS:
                    self.size = round(done * self.path.stat().st_size / file.buffer.tell())
                    yield pl.concat(frames)
                    frames = []
        if failures:
            raise failures[0]

    def _records(self, lines: Iterable[str], losses: Losses, failures: list[InputError]) -> Iterator[list[str]]:
        """Rows as wide as the header, up to a bad one. Where the header is one column, a line is one value."""
        width = len(self.columns)
        reader, line = _reader(lines, self._separator if width > 1 else "\x1f", strict=True), 0
        try:
            for number, row in enumerate(reader):
                if number <= self._rows_above:
                    pass
                elif len(row) > width and any(cell.strip() for cell in row[width:]):
                    problem = f"has {len(row)} values where the header has {width}"
                    advice = f"a value that holds {self._separator!r} must be in quotes"
                    failures.append(InputError(f"{self.path}, line {line + 1}: {problem}; {advice}"))
                    return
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
            failures.append(InputError(f"{self.path}, line {line + 1}: {problem}"))


def _head(file: TextIO, separator: str) -> list[list[str]]:
    file.seek(0)
    try:
        return list(islice(_reader(file, separator, strict=False), HEAD_ROWS))
    except csv.Error:
        return []


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    tidy = (_SPACES_AFTER_LAST_QUOTE.sub(r"\1", line) if " " in line[-3:] else line for line in lines)
    return csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=strict)
