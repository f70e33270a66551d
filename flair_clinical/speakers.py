"""The words that corpora and transcripts use for those who speak."""

import re
import unicodedata
from functools import lru_cache

_ROLES = {
    "doctor": r"doctora?|dra?|doc|medic[oa]|physician|clinician|pediatra|medecin|arzt|arztin|医生|醫生|医师|醫師|大夫",
    "patient": r"paciente|pcte|pac|patient(e|in)?|pt|患者|病人|患儿",
    "other": r"madre|padre|mama|papa|hij[oa]|espos[oa]|familiar|acompanante|cuidadora?|enfermer[oa]|interprete"
    r"|mother|father|parent|relative|caregiver|nurse|interpreter|家长|家属|母亲|父亲|妈妈|爸爸|护士",
}
# A name or a number may follow, as in "Dra. Rojas" or "Doctor 2".
_SPEAKER = re.compile("|".join(rf"(?P<{role}>{words})(?![a-z])" for role, words in _ROLES.items()))


@lru_cache(maxsize=1024)
def known_role(speaker: str) -> str | None:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", speaker)).strip().lower()
    match = _SPEAKER.match(plain)
    return match.lastgroup if match else None


def role_of(speaker: str) -> str:
    return known_role(speaker) or "other"
