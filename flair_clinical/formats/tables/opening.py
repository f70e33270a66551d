"""From a path or a frame to a table, and from a table to documents."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...records import Document
from ...runtime.errors import InputError, Losses
from ..annotations.jsonl import DOCUMENT_KEYS
from ..files import suffix_of
from ..suffixes import DELIMITED, TABLES, WORKBOOKS
from . import names
from .delimited import DelimitedTable
from .entities import ANSWER_COLUMNS, ENTITY_COLUMNS
from .frames import FrameTable, ParquetTable
from .table import Table
from .workbook import WorkbookTable

_OUR_NAMES = {"row", *DOCUMENT_KEYS, *ENTITY_COLUMNS, *ANSWER_COLUMNS}


@dataclass(frozen=True)
class TableOptions:
    """The columns to read; what is None is found by its usual names. `keep` has those to copy into the output."""

    column: str | None = None
    id_column: str | None = None
    keep: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None

    def open(self, source: Any) -> tuple[Table, int]:
        """The table, and the index of its text column."""
        table = open_table(source, [[str(self.column)]] if self.column else names.TEXT, self.sheet, self.encoding)
        text = table.choose(self.column, names.TEXT, "--column")
        if text is None:
            raise table.lacks("name the column that holds the text with --column")
        return table, text


def open_table(source: Any, wanted: names.Tiers, sheet: str | None = None, encoding: str | None = None) -> Table:
    """Open a file, or a pandas or Polars frame. In a file, the header is the row that names a `wanted` column."""
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | Path):
        if not any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(source).__mro__):
            raise TypeError(f"expected a path, or a pandas or Polars frame, got {type(source).__name__}")
        return FrameTable(source)
    path = Path(source)
    check_table_file(path)
    if encoding is not None and suffix_of(path) not in DELIMITED:
        raise InputError(f"{path}: is not a text file, so it takes no --encoding")
    if suffix_of(path) in WORKBOOKS:
        return WorkbookTable(path, wanted, sheet)
    if sheet is not None:
        raise InputError(f"{path}: is not a workbook, so it has no sheet {sheet!r}")
    return DelimitedTable(path, wanted, encoding) if suffix_of(path) in DELIMITED else ParquetTable(path)


def check_table_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.is_dir() or suffix_of(path) not in TABLES:
        raise InputError(f"{path}: expected a table: {', '.join(TABLES)}")


class TableDocuments:
    """A document for each row, with its `row` number, which is the default id, and `kept` columns as metadata."""

    def __init__(self, source: Any, options: TableOptions) -> None:
        self.table, text = options.open(source)
        given_id = self.table.choose(options.id_column, names.ID, "--id-column")
        self.has_id = given_id is not None
        keep = [options.keep] if isinstance(options.keep, str) else options.keep or ()
        kept = {self.table.columns[index]: index for index in (self.table.column(name, "--keep") for name in keep)}
        self.kept = [input_name(name, _OUR_NAMES, kept) for name in kept]
        self.columns = {"text": text, "id": text if given_id is None else given_id}
        self.columns |= dict(zip(self.kept, kept.values(), strict=True))

    def __iter__(self) -> Iterator[Document]:
        losses, keys = Losses(), ["row", *self.kept]
        for frame in self.table.batches(self.columns, losses):
            for row, text, own_id, *others in frame.iter_rows():
                metadata = dict(zip(keys, (row, *others), strict=True))
                yield Document(text, id=own_id.strip() if self.has_id else str(row), metadata=metadata)
        losses.report(self.table.name)

    def __length_hint__(self) -> int:
        return self.table.size or 0


def input_name(name: str, ours: Container[str], kept: Container[str]) -> str:
    """The name of an input's column in an output that has the columns `ours`, and the input's `kept`."""
    if name.lower() not in ours:
        return name
    while (name := f"input_{name}") in kept:
        pass
    return name


def read_pairs(path: str | Path, first: names.Tiers, second: names.Tiers) -> list[tuple[str, str]]:
    """Two columns of a small table, found by their usual names, less the rows in which the first is empty."""
    return [(left, right) for _, left, right in read_numbered_pairs(path, first, second)]


def read_groups(path: Path) -> dict[str, str]:
    """The group of each document, by its id or its file's name."""
    groups: dict[str, str] = {}
    for name, group in read_pairs(path, (("id",), *names.ID), (("group", "grupo"), *names.GROUP)):
        if groups.setdefault(name.removesuffix(".txt").removesuffix(".ann"), group) != group:
            raise InputError(f"{path}: gives the id {name} two groups")
    return groups


def read_numbered_pairs(path: str | Path, first: names.Tiers, second: names.Tiers) -> list[tuple[int, str, str]]:
    """As `read_pairs`, after each row's number."""
    table = open_table(path, first)
    indices = [table.choose(None, tiers, "its header") for tiers in (first, second)]
    if indices[0] is None or indices[1] is None:
        raise table.lacks(f"needs the columns {first[0][0]} and {second[0][0]}")
    frames = table.batches({"first": indices[0], "second": indices[1]}, Losses())
    return [(row, a.strip(), b.strip()) for frame in frames for row, a, b in frame.iter_rows() if a.strip()]
