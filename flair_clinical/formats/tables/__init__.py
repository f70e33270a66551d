"""Spreadsheets and data frames, in and out."""

from .dates import DATE_ORDERS, date_order, date_readings
from .entities import TermOf, entity_frames
from .frames import ColumnNames
from .opening import (
    TableDocuments,
    TableOptions,
    check_table_file,
    input_name,
    open_table,
    read_groups,
    read_numbered_pairs,
    read_pairs,
)
from .table import Table
from .writing import SheetStyle, rows_link, write_sheets, write_table

__all__ = [
    "DATE_ORDERS",
    "ColumnNames",
    "SheetStyle",
    "Table",
    "TableDocuments",
    "TableOptions",
    "TermOf",
    "check_table_file",
    "date_order",
    "date_readings",
    "entity_frames",
    "input_name",
    "open_table",
    "read_groups",
    "read_numbered_pairs",
    "read_pairs",
    "rows_link",
    "write_sheets",
    "write_table",
]
