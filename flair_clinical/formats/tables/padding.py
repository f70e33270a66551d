"""Leading zeros that a workbook holds as a number format, which the fast reader does not see."""

import re
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from .names import HEAD_ROWS

_ZEROS = "0{2,}"


def zero_padded_widths(path: Path, sheet: str) -> dict[str, int]:
    """For the texts above each column whose first number has a format such as `0000000`, that format's width."""
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(f'formatCode="{_ZEROS}"'.encode(), styles):
        return {}
    from openpyxl import load_workbook

    widths: dict[str, int] = {}
    with path.open("rb") as file:
        rows = list(load_workbook(file, read_only=True)[sheet].iter_rows(max_row=2 * HEAD_ROWS))
    for index in range(max(map(len, rows), default=0)):
        cells = [row[index] for row in rows if index < len(row)]
        number = next((cell for cell in cells if isinstance(cell.value, int)), None)
        if number and re.fullmatch(_ZEROS, number.number_format):
            widths |= {cell.value.strip(): len(number.number_format) for cell in cells if isinstance(cell.value, str)}
    return widths
