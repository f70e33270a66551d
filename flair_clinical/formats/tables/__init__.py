"""Spreadsheets and data frames, in and out."""

from .dates import MonthKey, date_order, month_keys
from .entities import MoreColumns, entity_frames
from .frames import ColumnNames
from .opening import TableDocuments, TableOptions, open_table, read_pairs
from .table import Table
from .writing import write_sheets, write_table

__all__ = [
    "ColumnNames",
    "MonthKey",
    "MoreColumns",
    "Table",
    "TableDocuments",
    "TableOptions",
    "date_order",
    "entity_frames",
    "month_keys",
    "open_table",
    "read_pairs",
    "write_sheets",
    "write_table",
]
