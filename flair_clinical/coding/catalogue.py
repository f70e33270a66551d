"""Chile's official ICD-10 catalogue."""

import csv
import gzip
import re
from bisect import bisect_right
from collections.abc import Collection
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

from ..records.codes import category_of as category_of, dotted as dotted
from ..tokenization import unaccented

FOLDER = Path(__file__).parents[1] / "pretrained/icd-10"
# Each chapter's first and last category, and its name.
CHAPTERS = (
    ("A00", "B99", "Ciertas enfermedades infecciosas y parasitarias"),
    ("C00", "D49", "Neoplasias"),
    ("D50", "D89", "Enfermedades de la sangre y de la inmunidad"),
    ("E00", "E90", "Enfermedades endocrinas, nutricionales y metabólicas"),
    ("F00", "F99", "Trastornos mentales y de comportamiento"),
    ("G00", "G99", "Enfermedades del sistema nervioso"),
    ("H00", "H59", "Enfermedades del ojo y sus anexos"),
    ("H60", "H95", "Enfermedades del oído y de la apófisis mastoides"),
    ("I00", "I99", "Enfermedades del aparato circulatorio"),
    ("J00", "J99", "Enfermedades del aparato respiratorio"),
    ("K00", "K95", "Enfermedades del aparato digestivo"),
    ("L00", "L99", "Enfermedades de la piel y del tejido subcutáneo"),
    ("M00", "M99", "Enfermedades del aparato musculoesquelético y del tejido conectivo"),
    ("N00", "N99", "Enfermedades del aparato genitourinario"),
    ("O00", "O99", "Embarazo, parto y puerperio"),
    ("P00", "P96", "Ciertas afecciones originadas en el período perinatal"),
    ("Q00", "Q99", "Malformaciones congénitas, deformidades y anomalías cromosómicas"),
    ("R00", "R99", "Síntomas, signos y resultados anormales"),
    ("S00", "T98", "Lesiones traumáticas, envenenamientos y otras consecuencias de causas externas"),
    ("U00", "U99", "Códigos para propósitos especiales"),
    ("V00", "Y99", "Causas externas de morbilidad"),
    ("Z00", "Z99", "Factores que influyen en el estado de salud y contacto con los servicios sanitarios"),
)
# The categories for examinations, contacts, vaccines, reproduction and advice, which give no diagnosis.
_VISITS = re.compile(r"Z(?:0|1[0-3]|2[03-9]|3[0-2469]|4[01]|7[016])")
# Some referral systems add the block of the classification: "Poliartrosis, (artrosis)".
_BLOCK = re.compile(r",\s*\([^()]*\)?\s*$")
_BARE_TITLE = re.compile(r"\w+, no especificad[ao]")
_LONG_WORD = re.compile(r"[^\W\d]{5,}")
_MINUS = re.compile(r"\(\s*[-\u2013\u2212]\s*\)")
_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_TYPED_CODE = re.compile(r"(?<![^\W_])([A-Za-z]\d\d)(?:\.?(\d)\d?|\.?([Xx]))?(?![^\W_])")


@lru_cache(maxsize=1)
def titles() -> dict[str, str]:
    """By code, as in `K02.1`."""
    text = gzip.decompress((FOLDER / "catalogue.csv.gz").read_bytes()).decode()
    return dict(csv.reader(text.splitlines()[1:]))


def title_of(code: str) -> str | None:
    """A code that the catalogue lacks, such as one of ICD-10-CM, gets the title of the nearest above it."""
    return next(filter(None, map(titles().get, (code, code[:5], category_of(code)))), None)


def chapter_of(code: str) -> str:
    """Its range and its name, as in `C00-D49 Neoplasias`."""
    first, last, name = CHAPTERS[bisect_right(CHAPTERS, category_of(code), key=lambda chapter: chapter[0]) - 1]
    return f"{first}-{last} {name}"


def is_visit(code: str) -> bool:
    return bool(_VISITS.match(code))


def is_unspecified(code: str) -> bool:
    """Whether a code says no more than its category. Mostly that is its .9, but "Gastritis, no especificada" is not."""
    return code[4:] in ("", "9") or bool(_BARE_TITLE.fullmatch(titles().get(code, "")))


def are_spanish(diseases: Collection[str]) -> bool:
    """Whether half of their longer words stand in the catalogue. In other languages, only a few Latin ones do."""
    words = _LONG_WORD.findall(unaccented(" ".join(diseases)).lower())
    known = set(_LONG_WORD.findall(unaccented(" ".join(titles().values())).lower())) if words else set()
    return 2 * sum(word in known for word in words) >= len(words)


def without_block(text: str) -> str:
    return _BLOCK.sub("", text) if "(" in text else text


def title_key(text: str) -> str:
    """Equal for a title in any letter case, and with any accents, spaces and signs, but for the "(-)" of a denial."""
    return _NOT_A_LETTER_OR_DIGIT.sub("", _MINUS.sub("negativo", unaccented(text).lower()))


def title_hash(text: str) -> int:
    return int.from_bytes(
        blake2b(title_key(text).encode(errors="replace"), digest_size=8).digest(), "little", signed=True
    )


def typed_codes(text: str) -> list[str]:
    """What is written like a code. Among other words that takes four characters, since T12 is also a vertebra."""
    if len(text) < 20 and (code := dotted(text.strip(" .-()"))):
        return [code[:5]]
    matches = (match for match in _TYPED_CODE.finditer(text) if match[2] or match[3])
    return [match[1].upper() + (f".{match[2]}" if match[2] else "") for match in matches]
