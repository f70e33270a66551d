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
_ACCENT_OR_REMARK = re.compile(r"[\u0300-\u036f]|[(\[].*[)\]]")
# Chinese names are spaced out to line up, as in 患 者.
_SPACE_WITHIN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_SPACES = (0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000)
_SMALL_AND_WIDE_FORMS = (*range(0xFE50, 0xFE6C), *range(0xFF01, 0xFF5F))
_NARROW_FORMS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in (*_SPACES, *_SMALL_AND_WIDE_FORMS)},
    **dict.fromkeys(map(ord, "【〖\u3014\ufe5d"), "["),
    **dict.fromkeys(map(ord, "】〗\u3015\ufe5e"), "]"),
    # A wide colon stays wide: between digits it ends a label (患者1：38度), where a narrow one is a time's.
    **dict.fromkeys(map(ord, "：\ufe55\ufe30"), "："),
}


def narrowed(label: str) -> str:
    """The label with ASCII for its full-width letters, digits, brackets and spaces. Offsets stay as they are."""
    return label.translate(_NARROW_FORMS)


@lru_cache(maxsize=1024)
def known_role(speaker: str) -> str | None:
    """The role of a name that is nothing but a speaker's: `Paciente 2` is, and `Paciente con tos` is not."""
    plain = _ACCENT_OR_REMARK.sub("", unicodedata.normalize("NFKD", narrowed(speaker))).lower()
    plain = _SPACE_WITHIN_CHINESE.sub("", " ".join(plain.replace("_", " ").split()))
    match = _SPEAKER.fullmatch(plain)
    return match.lastgroup if match and not _CLAUSE.search(plain) else None


def role_of(speaker: str) -> str:
    return known_role(speaker) or known_role(" ".join(speaker.split()[:2])) or "other"
