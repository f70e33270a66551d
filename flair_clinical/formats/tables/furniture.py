"""Telling a list's records from its furniture: empty rows, repeats of the header, totals, section titles and notes."""

import re
from enum import StrEnum

import polars as pl

from ...runtime.errors import InputError, Losses
from .cells import CODE, DATE
from .layout import Layout
from .names import GROUP, ID, is_usual, names_a_count, plain, plain_names

_TOTAL = r"(?:(?:sub-?|grand? )?(?:total(?:es|s|e)?|count)|suma?|soma|cuenta|recuento|conteo|contagem|promedio|average)"
_COUNTED = (
    r"(?:general|geral|casos?|pacientes?|registros?|interconsultas?|derivaciones|cases?|patients?|referrals?|rows)"
)
_COUNT = re.compile(rf"(?i)^(?:n ?[=:] ?)?\d[\d.,]* ?(?:%|{_COUNTED})?$")
_BARE_TOTAL = re.compile(rf"(?i)^{_TOTAL}(?: (?:de |of )?{_COUNTED})*[ :=]*(?:\d[\d.,]*(?: {_COUNTED})?)?$")
_STARTS_AS_TOTAL = re.compile(rf"(?i)^{_TOTAL}\b(?: de\b)?")
_ENDS_AS_TOTAL = re.compile(rf"(?i)\b{_TOTAL}$")
_SOURCE = re.compile(r"(?i)^(?:fuentes?|sources?|fecha de corte|(?:elaborado|generado) (?:por|el)|prepared by) ?:")
_NOTE = re.compile(r"(?i)^(?:nota|note)s? ?:")


class Kind(StrEnum):
    EMPTY = "empty rows"
    HEADER = "repeats of the header"
    TOTAL = "totals"
    TITLE = "section titles and notes"


class Furniture:
    """A row is a record unless it shows otherwise. Its keys are its ids, dates and numbers, as other rows have."""

    def __init__(self, layout: Layout, text: int, source: str) -> None:
        self._text, self._source, self._is_text_numeric = text, source, text in layout.numeric
        self._list_columns = sorted({*layout.list_columns, text})
        self._coded = [index for index in layout.coded if index != text]
        self._ids = [index for index in layout.find(ID) if index != text]
        self._groups = [index for index in layout.find(GROUP) if index != text]
        self._header = [self._filled(row) for row in layout.header_rows]

    def records(self, frame: pl.DataFrame, first_row: int, losses: Losses) -> pl.Series:
        """Whether each row is a record. `first_row` is the number of the frame's first in its file."""
        is_record = pl.repeat(True, len(frame), eager=True)
        doubtful = frame.with_columns(number=pl.int_range(pl.len())).filter(~self._is_plain_record())
        is_empty = pl.all_horizontal(_cell(index) == "" for index in self._list_columns)
        passed_over = doubtful.filter(is_empty)["number"].to_list()
        losses[f"{Kind.EMPTY} passed over"] += len(passed_over)
        doubtful = doubtful.filter(~is_empty).filter(~self._is_record_without_text())
        group_columns = (frame.to_series(index) for index in self._groups if len(doubtful))
        groups = {plain(group) for column in group_columns for group in column.unique() if group}
        for *row, number in doubtful.iter_rows():
            cells = self._filled(row)
            if kind := self._kind(cells, groups):
                losses[f"{kind} passed over"] += 1
                passed_over.append(number)
            elif self._starts_another_table(cells):
                problem = "another table starts here, with other columns; move it to a sheet or file of its own"
                raise InputError(f"{self._source}, row {first_row + number}: {problem}")
            elif self._coded and list(cells) == [self._text]:
                losses["rows with nothing but a text, read as records"] += 1
        return is_record.scatter(passed_over, False) if passed_over else is_record

    def _is_plain_record(self) -> pl.Expr:
        """This and the next test settle nearly every row at Polars' speed."""
        text = _cell(self._text)
        is_odd = text.str.contains(f"{_COUNT.pattern}|{_STARTS_AS_TOTAL.pattern}|^$") | text.is_in(
            [row[self._text] for row in self._header if self._text in row]
        )
        return self._has_key(other_cells=1) & ~is_odd

    def _is_record_without_text(self) -> pl.Expr:
        pattern = f"{_STARTS_AS_TOTAL.pattern}|{_ENDS_AS_TOTAL.pattern}|:$"
        has_label = pl.any_horizontal(_cell(index).str.contains(pattern) for index in self._list_columns)
        return self._has_key(other_cells=2) & ~has_label & pl.lit(bool(self._coded))

    def _has_key(self, other_cells: int) -> pl.Expr:
        if self._coded:
            return pl.any_horizontal(_cell(index).str.contains(CODE.pattern) for index in self._coded[:3])
        others = [_cell(index) != "" for index in self._list_columns if index != self._text]
        return pl.sum_horizontal(others) >= other_cells if others else pl.lit(True)

    def _filled(self, row: list[str]) -> dict[int, str]:
        return {
            index: cell for index in self._list_columns if index < len(row) and (cell := (row[index] or "").strip())
        }

    def _kind(self, cells: dict[int, str], groups: set[str]) -> Kind | None:
        if any(_repeats(cells, row) for row in self._header):
            return Kind.HEADER
        labels = {index: cell for index, cell in cells.items() if self._is_label(index, cell)}
        if len(labels) > 2:
            # Some programs write a merged title into each of its cells.
            return Kind.TITLE if len(set(cells.values())) == 1 else None
        if self._is_total(cells, labels, groups):
            return Kind.TOTAL
        return Kind.TITLE if self._is_title(cells, labels, groups) else None

    def _is_label(self, index: int, cell: str) -> bool:
        if index == self._text:
            return self._is_text_numeric or not _COUNT.match(cell)
        return not (CODE.match(cell) or _COUNT.match(cell))

    def _is_total(self, cells: dict[int, str], labels: dict[int, str], groups: set[str]) -> bool:
        """A label such as `Total` with nothing but counts. A text has to be that and no more, or name a group."""
        if any(DATE.match(cells.get(index, "")) for index in self._coded):
            return False
        has_key = any(index in cells and index not in labels for index in self._coded)
        # In any language, a count for a text and no key make a total.
        if self._coded and not has_key and self._text in cells.keys() - labels.keys() and len(labels) < 2:
            return True
        has_id = any(index in cells and index not in labels for index in self._ids)
        for index, label in labels.items():
            if self._text in labels and len(labels) > 1 and index not in self._coded:
                continue
            rest = _ENDS_AS_TOTAL.sub("", _STARTS_AS_TOTAL.sub("", label))
            # A count may stand in the id column, but then the label comes first or the row is mostly empty.
            is_placed = not has_id or index == min(cells) or 2 * len(cells) <= len(self._list_columns)
            if (rest != label and plain(rest) in groups) or (is_placed and _BARE_TOTAL.match(label)):
                return True
            if index != self._text and len(labels) == 1 and rest != label:
                return is_placed if _STARTS_AS_TOTAL.match(label) else self._text in cells and not has_id
        return False

    def _is_title(self, cells: dict[int, str], labels: dict[int, str], groups: set[str]) -> bool:
        """A label with no key: where keys belong, or alone in the first or the group column, or naming a group."""
        if len(cells) <= 2 and any(cells.get(index, "").endswith(":") for index in self._coded):
            return True
        if not labels or any(index in cells and index not in labels for index in self._coded):
            return False
        index, label = min(labels.items())
        if self._text in labels:
            names_group = plain(label) in groups or (":" in label and plain(label.split(":")[0]) in plain_names(GROUP))
            return len(cells) == 1 and len(self._list_columns) > 1 and (names_group or bool(_SOURCE.match(label)))
        if _SOURCE.match(label) or _NOTE.match(label):
            return True
        lacks_only_text = len(cells.keys() | {self._text}) == len(self._list_columns) > 2
        if lacks_only_text or (index in self._ids and index not in self._coded):
            return False
        if len(cells) == 1 and len(self._list_columns) > 2 and plain(label.rpartition(":")[2]) in groups:
            return True
        is_placed = len(labels) == 1 and index in (self._list_columns[0], *self._groups)
        return bool(self._coded) and (is_placed or index in self._coded)

    def _starts_another_table(self, cells: dict[int, str]) -> bool:
        """Its rows would be read as records, since it has a column under the text column."""
        names = [cell for cell in cells.values() if is_usual(cell) or names_a_count(cell)]
        return bool(self._coded) and cells.get(self._text) in names and len(names) > 1


def _cell(index: int) -> pl.Expr:
    return pl.nth(index).fill_null("").str.strip_chars()


def _repeats(cells: dict[int, str], header: dict[int, str]) -> bool:
    same = sum(plain(cell) == plain(header.get(index, "")) for index, cell in cells.items())
    return same > 1 and 3 * same > 2 * len(cells)
