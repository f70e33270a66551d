"""The usual names of columns, and finding the row that holds them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...tokenization import unaccented

HEAD_ROWS = 50
# Each role has tiers of names. A name in an earlier tier wins, and two in one tier are a tie for the user to settle.
Tiers = Sequence[Sequence[str]]
TEXT: Tiers = (
    ("SOSPECHA_DIAG", "sospecha diagnostica", "sospecha de diagnostico", "sospecha diagnostico"),
    ("text", "texto", "diagnostico", "diagnostic", "diagnosis", "hipotesis diagnostica"),
)
ID: Tiers = (("SIGTE_ID", "id sigte"), ("id",), ("id local",), ("folio", "id interconsulta", "referral id"), ("index",))
GROUP: Tiers = (("especialidad", "specialty", "speciality"), ("PRESTA_EST",))
DATE: Tiers = (
    ("F_ENTRADA", "fecha entrada", "fecha de entrada"),
    ("fecha", "date"),
    ("fecha ingreso", "fecha de ingreso"),
)
CODE: Tiers = (("code", "codigo"), ("cod", "clave", "cie10", "icd10"))
TITLE: Tiers = (("title", "titulo"), ("description", "descripcion", "glosa"), ("name", "nombre", "term", "termino"))
ABBREVIATION: Tiers = (("abbreviation", "abreviatura", "sigla"),)
EXPANSION: Tiers = (("expansion", "significado"),)


class Header(NamedTuple):
    """Candidates compare by how much they look like a header."""

    has_wanted_column: bool
    tier_negated: int
    is_first_so_wide: bool
    width: int
    rows_above_negated: int

    @property
    def rows_above(self) -> int:
        return -self.rows_above_negated


def plain(name: str) -> str:
    """`Sospecha Diag.` and `SOSPECHA_DIAG` are one name."""
    return "".join(filter(str.isalnum, unaccented(name).casefold())) or name.strip()


def find_header(rows: Sequence[Sequence[str | None]], wanted: Tiers) -> Header:
    """The row that best names a wanted column, or else the first that is as wide as most rows are."""
    cells = [[cell for cell in row if cell and cell.strip()] for row in rows]
    found = []
    for index, row in enumerate(cells):
        is_first = len(row) > max(map(len, cells[:index]), default=0)
        for tier, names in enumerate(wanted):
            # Below a row as wide, a common word such as "diagnóstico" is likelier a value than a name.
            if set(map(plain, names)) & set(map(plain, row)) and (is_first or not tier or len(row) < 3):
                found.append(Header(True, -tier, is_first, len(row), -index))
    if found:
        return max(found)
    ((usual, _),) = Counter(len(row) for row in cells if row).most_common(1) or [(0, 0)]
    return Header(False, 0, True, usual, -next((index for index, row in enumerate(cells) if len(row) >= usual), 0))
