"""The largest inputs that are accepted. Each is well above real use, and stops a wrong file from filling memory."""

from collections.abc import Sequence

from ..runtime.errors import InputError

MAX_TEXT_CHARACTERS = 10_000_000
MAX_DIALOG_TURNS = 10_000
MAX_DIALOG_CHARACTERS = 1_000_000
# A line of JSON, a .json file or an .ann file: the longest text has to fit with its entities.
MAX_ANNOTATED_CHARACTERS = 20 * MAX_TEXT_CHARACTERS
MAX_COLUMNS = 16_384
MAX_WORKBOOK_BYTES = 300_000_000
MAX_UNPACKED_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
# A sheet takes room for every cell up to its farthest value, so that room has to be in proportion to what it holds.
MAX_SPARE_CELLS = 1_000_000
MAX_CELLS_PER_VALUE = 20


def check_limit(amount: int, limit: int, unit: str, place: object = None, advice: str = "split it") -> None:
    """Refuse an `amount` above `limit`. Leave out `place` where a caller adds it to the message."""
    if amount > limit:
        problem = f"is over the limit of {limit:,} {unit}; {advice}"
        raise InputError(problem if place is None else f"{place}: {problem}")


def check_text_length(text: str, place: object = None) -> None:
    check_limit(len(text), MAX_TEXT_CHARACTERS, "characters in a text", place)


def check_sheet_size(cells: int, values: int, place: object) -> None:
    """`cells` counts the rectangle up to a sheet's farthest value."""
    advice = "delete any stray value far below or right of the table, or save it as CSV"
    check_limit(cells, MAX_SHEET_CELLS, "cells", place, advice)
    check_limit(cells, MAX_SPARE_CELLS + MAX_CELLS_PER_VALUE * values, "cells for so few values", place, advice)


def check_turn_count(count: int, place: object = None) -> None:
    check_limit(count, MAX_DIALOG_TURNS, "turns in a dialog", place)


def check_dialog_size(texts: Sequence[str], place: object = None) -> None:
    """`texts` are those of the dialog's turns."""
    check_turn_count(len(texts), place)
    check_limit(sum(map(len, texts)), MAX_DIALOG_CHARACTERS, "characters in a dialog", place)
