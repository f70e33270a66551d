"""The names under which a report can be saved. They are checked before a model loads."""

from pathlib import Path

from ..display.pages import is_page
from ..formats.output import check_replaceable
from ..formats.suffixes import WRITTEN_TABLES
from ..runtime.errors import InputError


def check_report_name(path: Path) -> Path:
    if path.suffix and not is_page(path) and path.suffix.lower() not in WRITTEN_TABLES:
        raise InputError(f"{path}: a report is written as .html or .xlsx; its tables as .csv, .parquet or a folder")
    check_replaceable(path, by_folder=not path.suffix)
    return path
