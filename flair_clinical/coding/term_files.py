"""A user's terminology and abbreviations, from any table."""

from pathlib import Path

from ..formats.tables import names, read_pairs
from ..runtime.errors import InputError
from .terms import Terms


def load_terms(terminology: str | Path | None = None, abbreviations: str | Path | None = None) -> Terms:
    titles = read_pairs(terminology, names.CODE, names.TITLE) if terminology else []
    if terminology and not any(title for _, title in titles):
        raise InputError(f"{terminology}: has no row with both a code and a title")
    expansions = read_pairs(abbreviations, names.ABBREVIATION, names.EXPANSION) if abbreviations else []
    return Terms(dict(expansions), [(code, title) for code, title in titles if title])
