"""What a cell looks like. Polars reads these patterns too."""

import re

_DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d\d?[- ](?:de )?[a-z]{3,10}[- ](?:del? )?\d\d|[a-z]{3,9} \d\d?, \d{4})"
DATE = re.compile(rf"(?i)^{_DATE}")
NUMBER = re.compile(r"^\d[\d.,]* ?%?$")
# A number, a date, or one word with a digit in it, as an id is. Any other cell is a label.
CODE = re.compile(rf"(?i)^(?:{_DATE}|[^\s:\d]*\d[^\s:]*$)")


def is_number_or_date(cell: str) -> bool:
    return bool(NUMBER.match(cell) or DATE.match(cell))
