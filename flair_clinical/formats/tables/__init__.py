"""Spreadsheets and data frames, in and out."""

from .dates import MonthKey, date_order, month_keys
from .entities import TermOf, entity_frames
from .frames import ColumnNames
from .opening import TableDocuments, TableOptions, input_name, open_table, read_numbered_pairs, read_pairs
from .table import Table
from .writing import write_sheets, write_table

__all__ = [
    "ColumnNames",
    "MonthKey",
    "Table",
    "TableDocuments",
    "TableOptions",
    "TermOf",
    "date_order",
    "entity_frames",
    "input_name",
    "month_keys",
    "open_table",
    "read_numbered_pairs",
    "read_pairs",
    "write_sheets",
    "write_table",
]
