"""A user's corrections, terminology and abbreviations, from any table."""

from collections.abc import Container
from pathlib import Path

from ..formats.tables import names, read_numbered_pairs, read_pairs
from ..runtime.errors import InputError
from .catalogue import dotted, title_key, titles
from .coder import Coder


def load_coder(
    terminology: str | Path | None = None,
    abbreviations: str | Path | None = None,
    corrections: str | Path | None = None,
    column: str | None = None,
) -> Coder:
    """The corrections may be an earlier output, whose text is in the `column` that was named for the input."""
    own_titles = [pair for pair in read_pairs(terminology, names.CODE, names.TITLE) if pair[1]] if terminology else []
    if terminology and not own_titles:
        raise InputError(f"{terminology}: has no row with both a code and a title")
    expansions = read_pairs(abbreviations, names.ABBREVIATION, names.EXPANSION) if abbreviations else []
    corrected = _corrections(corrections, column, {code for code, _ in own_titles}) if corrections else {}
    return Coder(corrected, own_titles, dict(expansions))


def _corrections(path: str | Path, column: str | None, own_codes: Container[str]) -> dict[str, str]:
    text_names = [["text"], *([[column]] if column else []), *names.TEXT]
    firsts: dict[str, tuple[int, str]] = {}
    for row, text, typed in read_numbered_pairs(path, text_names, [names.CODE[0][:1], *names.CODE]):
        code = typed if not typed or typed in own_codes else dotted(typed)
        if code is None or not (code == "" or code in own_codes or code in titles()):
            raise InputError(
                f"{path}, row {row} below the header: its code is not in the catalogue; write one like K02.1, or none"
            )
        first_row, first_code = firsts.setdefault(title_key(text), (row, code))
        if code != first_code:
            raise InputError(f"{path}: rows {first_row} and {row} below the header give one text two codes; keep one")
    return {key: code for key, (_, code) in firsts.items() if key}
