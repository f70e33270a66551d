"""Finding the rows that name a table's columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from more_itertools import rstrip

from . import cells
from .names import CODE, TITLE, Tiers, is_usual, plain, plain_names

HEAD_ROWS = 50
_MOST_HEADER_ROWS = 3
Row = Sequence[str]


class Column(NamedTuple):
    """In a header of several rows, `heading` is the cell that stands over the name."""

    name: str
    heading: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.heading} {self.name}".strip()


class Header(NamedTuple):
    """It takes the rows from `start` up to `stop`. If no row looks like a header, it is a guess and not `is_found`."""

    columns: list[Column]
    start: int
    stop: int
    is_found: bool = False
    rank: tuple[int, ...] = ()


def matching(columns: Sequence[Column], tiers: Tiers, among: Iterable[int] | None = None) -> list[int]:
    """The columns with a name of the best tier, or else those under a heading with one. More than one is a tie."""
    indices = [index for index in (range(len(columns)) if among is None else among) if columns[index].name]
    names = {index: {plain(columns[index].name), plain(columns[index].full_name)} for index in indices}
    wanted_by_tier = [plain_names([tier]) for tier in tiers]
    for wanted in wanted_by_tier:
        if found := [index for index in indices if names[index] & wanted]:
            return found
    for wanted in wanted_by_tier:
        if under := [index for index in indices if plain(columns[index].heading) in wanted]:
            # Of `CIE10` and `Glosa` under `Diagnóstico`, the description is meant.
            descriptions = [index for index in under if names[index] & plain_names(TITLE)]
            return descriptions or [index for index in under if not is_usual(columns[index].name)] or under
    return []


def find_header(rows: Sequence[Row], wanted: Tiers) -> Header:
    """The row with the most usual or `wanted` names, joined with the rows below it that name its columns further."""
    rows = [list(rstrip(row, lambda cell: not cell)) for row in rows]
    widths = [sum(map(bool, row)) for row in rows]
    candidates = [
        _ranked(_joined(rows, start), rows, wanted, is_widest_yet=width > max(widths[:start], default=0))
        for start, width in enumerate(widths)
        if width
    ]
    if found := [header for header in candidates if header.is_found]:
        return max(found, key=lambda header: header.rank)
    ((usual_width, _),) = Counter(filter(None, widths)).most_common(1) or [(0, 0)]
    guess = next((header for header in candidates if widths[header.start] >= usual_width), Header([], 0, 0))
    return guess._replace(rank=(0, usual_width))


def _ranked(header: Header, rows: Sequence[Row], wanted: Tiers, is_widest_yet: bool) -> Header:
    names = [column.name for column in header.columns if column.name]
    has_wanted, has_best = (bool(matching(header.columns, tiers)) for tiers in (wanted, wanted[:1]))
    wanted_names = plain_names(wanted)
    known = len({plain(name) for name in names if is_usual(name) or plain(name) in wanted_names})
    values = sum(map(cells.is_number_or_date, names))
    # Below a row as wide, one name such as "diagnóstico" is likelier a value, unless the row is unlike those around it.
    is_over_numbers = any(cells.is_number_or_date(cell) for row in rows[header.stop :] for cell in row)
    stands_out = not values and (len(names) < 3 or is_over_numbers or not rows[header.start - 1])
    is_no_value = is_widest_yet or known > 1 or stands_out or (has_best and any(map(is_usual, names)))
    is_found = (has_wanted and is_no_value) or (_has_usual_neighbours(names) and known > values)
    return header._replace(is_found=is_found, rank=(2 * known + 3 * has_wanted, has_best, is_widest_yet, len(names)))


def _has_usual_neighbours(names: Row) -> bool:
    """A header has usual names side by side, where a row of filters has each before its value."""
    return any(left != right and is_usual(left) and is_usual(right) for left, right in pairwise(names))


def _joined(rows: Sequence[Row], start: int) -> Header:
    columns, stop = [Column(name) for name in rows[start]], start + 1
    for lower in rows[stop : start + _MOST_HEADER_ROWS]:
        upper = [column.name for column in columns]
        pairs = list(zip_longest(upper, lower, fillvalue=""))
        # Alone in the first column, a cell is a title, unless it stands over a code and its description.
        is_title = len(upper) == 1 and not plain_names(CODE) & set(map(plain, lower[:2]))
        if is_title or not _goes_on(pairs):
            break
        columns = [
            Column(below, heading) if below and below != above else column
            for (above, below), heading, column in zip(
                pairs, _headings(pairs), columns + [Column("")] * len(lower), strict=False
            )
        ]
        stop += 1
    return Header(columns, start, stop)


def _goes_on(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the lower cells are names too: usual ones, parts of a heading, or hints such as `(dd-mm-aa)`."""
    new = {index: below for index, (above, below) in enumerate(pairs) if below and below != above}
    usual = len({plain(name) for index, name in new.items() if is_usual(name) or _completes(*pairs[index])})
    values = sum(bool(cells.CODE.match(name)) and not is_usual(name) for name in new.values())
    undivided = sum(bool(above) and index not in new for index, (above, _) in enumerate(pairs))
    divided = {part for index in new if index - 1 in new and _is_spanned(pairs, index) for part in (index - 1, index)}
    if usual > max(1, values):
        return len(pairs) > 2 or bool(divided)
    only_divides = bool(new) and not values and divided == set(new)
    only_explains = bool(new) and all(name[0] + name[-1] == "()" for name in new.values())
    return (only_divides and usual + undivided > 0) or only_explains or (usual == len(new) == 1 and undivided > 1)


def _completes(above: str, below: str) -> bool:
    """As `de entrada` does `Fecha`."""
    return any(map(str.isalpha, below)) and is_usual(above + below)


def _is_spanned(pairs: Sequence[tuple[str, str]], index: int) -> bool:
    """Whether the heading on the left reaches over this column."""
    return 0 < index < len(pairs) and pairs[index][0] in ("", pairs[index - 1][0])


def _headings(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """The upper cell over each column. In a row of filters, `Especialidad | Todas`, a cell is no column's heading."""
    is_header = _has_usual_neighbours([above for above, _ in pairs if above]) or any(
        above and below in ("", above) for above, below in pairs
    )
    headings: list[str] = []
    for index, (above, _) in enumerate(pairs):
        if _is_spanned(pairs, index):
            headings.append(headings[-1] if pairs[index - 1][1] else "")
        else:
            headings.append(above if is_header or _is_spanned(pairs, index + 1) else "")
    return headings
