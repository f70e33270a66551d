"""The usual names of columns."""

from collections.abc import Sequence

from ...tokenization import unaccented

# Each role has tiers of names. A name in an earlier tier wins, and two in one tier are a tie for the user to settle.
Tiers = Sequence[Sequence[str]]
TEXT: Tiers = (
    ("SOSPECHA_DIAG", "sospecha diagnostica", "sospecha de diagnostico", "sospecha diagnostico"),
    ("text", "texto", "diagnostico", "diagnostic", "diagnosis", "hipotesis diagnostica"),
    ("motivo de derivacion", "motivo derivacion", "motivo de interconsulta", "reason for referral", "referral reason"),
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
# Columns that are not read by default, but show that a row is a header.
_OTHERS = (
    "nombres, apellido, apellidos, primer apellido, segundo apellido, apellido paterno, apellido materno, paciente, "
    "nombre paciente, run, rut, dv, dni, ficha, edad, sexo, fecha nac, fecha de nacimiento, prevision, comuna, region, "
    "direccion, telefono, establecimiento, estab orig, estab dest, serv salud, tipo, tipo prest, presta min, grupo, "
    "prestacion, prioridad, estado, motivo, motivo de consulta, detalle, observacion, observaciones, comentario, "
    "comentarios, confir diag, f salida, c salida, patient, patient id, first name, last name, surname, age, sex, "
    "gender, birth date, address, phone, type, group, priority, status, reason, notes, comment, comments"
)
_COUNTS = (
    "n, %, total, totales, casos, n casos, cantidad, cuenta, recuento, conteo, frecuencia, porcentaje, pacientes, "
    "count, cases, frequency, percent, patients"
)


def plain(name: str) -> str:
    """`Sospecha Diag.` and `SOSPECHA_DIAG` are one name."""
    return "".join(filter(str.isalnum, unaccented(name).casefold())) or name.strip()


def plain_names(tiers: Tiers) -> set[str]:
    return {plain(name) for tier in tiers for name in tier}


_USUAL = plain_names([*TEXT, *ID, *GROUP, *DATE, *CODE, *TITLE, *ABBREVIATION, *EXPANSION, _OTHERS.split(", ")])
_COUNT_NAMES = plain_names([_COUNTS.split(", ")])


def is_usual(name: str) -> bool:
    """Only such a name may be quoted in a message: any other cell could be a patient's."""
    return plain(name) in _USUAL


def names_a_count(name: str) -> bool:
    """As in a summary: `N`, `Total`, or a pivot table's `Cuenta de SIGTE_ID`."""
    return plain(name) in _COUNT_NAMES or name.casefold().startswith(("cuenta de ", "suma de ", "count of ", "sum of "))
