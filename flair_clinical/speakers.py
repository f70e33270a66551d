"""The words that corpora and transcripts use for those who speak."""

import re
import unicodedata
from functools import lru_cache

# In Latin letters, and in Chinese.
_ROLES = {
    "doctor": (
        "doctora?|dra?|doc|d|medic[oa]|physician|clinician|pediatra|medecin|arzt|arztin",
        "[医醫][生师師]|大夫|主任|医",
    ),
    "patient": ("paciente|pcte|pac|p|patiente?|patientin|pt", "患者|病人|患儿|患"),
    "other": (
        "madre|padre|mama|papa|hij[oa]|espos[oa]|abuel[oa]|familiar|acompanante|cuidadora?|enfermer[oa]|interprete|sra?"
        "|mother|father|parent|relative|caregiver|nurse|interpreter|mr|mrs|ms",
        "家长|家属|母亲|父亲|妈妈?|爸爸?|奶奶|爷爷|护士|女士|先生",
    ),
}
# An article may come first and a name or number after ("Dra. Rojas"); in Chinese, a name comes first (张医生).
_SPEAKER = re.compile(
    "|".join(
        rf"(?P<{role}>(?:(?:el|la|the) )?(?:{latin})(?:\.|(?:(?:\. ?| )\w+){{1,2}}|\d+)?"
        rf"|\w{{0,3}}(?:{chinese}) ?[\d甲乙a-z]?)"
        for role, (latin, chinese) in _ROLES.items()
    )
)
_CLAUSE = re.compile(r" (con|sin|refiere|presenta|with|without|has|reports)\b")


@lru_cache(maxsize=1024)
def known_role(speaker: str) -> str | None:
    """The role of a name that is nothing but a speaker's: `Paciente 2` is, and `Paciente con tos` is not."""
    plain = re.sub(r"[\u0300-\u036f]|\(.*\)", "", unicodedata.normalize("NFKD", speaker)).lower()
    plain = " ".join(plain.replace("_", " ").split())
    match = _SPEAKER.fullmatch(plain)
    return match.lastgroup if match and not _CLAUSE.search(plain) else None


def role_of(speaker: str) -> str:
    return known_role(speaker) or known_role(" ".join(speaker.split()[:2])) or "other"
