"""What one referral adds to the counts."""

from typing import NamedTuple

from ..coding.catalogue import category_of, chapter_of, title_of
from ..coding.coder import Coder
from ..records.statuses import DISEASE, MEDICATION, PROCEDURE, Status
from .referrals import Mention, Referral, is_blank

TABLES_BY_KIND = {
    (DISEASE, Status.PATIENT): "diseases",
    (DISEASE, Status.SUSPECTED): "suspected_diseases",
    (MEDICATION, Status.PATIENT): "medications",
    (PROCEDURE, Status.PENDING): "pending_procedures",
    (DISEASE, Status.RELATIVE): "family_history",
    (DISEASE, Status.NEGATED): "negated_diseases",
    (DISEASE, Status.VISIT): "visits",
}
TERM_TABLES = (*TABLES_BY_KIND.values(), "suspected_cancer")
MEASURES = (
    "rows",
    "blank",
    "no_disease",
    "with_disease",
    "comorbidity",
    "polypharmacy",
    "pending_procedures",
    "family_history",
    "negated_diseases",
    "suspected_cancer",
    "review",
)
# A row has one of these: the status of its principal diagnosis, or the reason why it has none.
CODED_STATUSES = ("patient", "suspected", "past", "visit")
ROW_STATUSES = (*CODED_STATUSES, "no_code", "blank")
# Malignant, in situ, and of uncertain behaviour.
_CANCER_CATEGORIES = (("C00", "D09"), ("D37", "D48"))
_OBSERVED_FOR_CANCER = "Z03.1"


class Principal(NamedTuple):
    """Where a row is counted, and the offsets of the mention that puts it there."""

    status: str
    chapter: str | None = None
    category: str | None = None
    code: str | None = None
    term: str | None = None
    score: float | None = None
    start: int = 0
    end: int = 0


class Facts(NamedTuple):
    """`named` has, for each of `TERM_TABLES`, the first mention of each term. `measures` are those that hold."""

    principal: Principal
    named: dict[str, list[Mention]]
    measures: set[str]


def facts_of(referral: Referral, coder: Coder) -> Facts:
    if is_blank(referral.text):
        return Facts(Principal("blank"), {table: [] for table in TERM_TABLES}, {"rows", "blank"})
    terms = referral.terms()
    firsts = {(each.entity.type, each.status, each.term.key): each for each in reversed(referral.mentions)}
    named = {table: [firsts[*kind, term.key] for term in terms[kind]] for kind, table in TABLES_BY_KIND.items()}
    cancers = [mention for mention in named["suspected_diseases"] if _is_cancer(_icd_of(mention, coder))]
    if referral.principal:
        mention, icd, _ = referral.principal
        if mention.status == Status.VISIT and all(other.term.key != mention.term.key for other in named["visits"]):
            named["visits"].append(mention)
        if not cancers and (icd == _OBSERVED_FOR_CANCER or (mention.status == Status.SUSPECTED and _is_cancer(icd))):
            cancers.append(mention)
    named["suspected_cancer"] = cancers
    holds = {
        "rows": True,
        "no_disease": not named["diseases"],
        "with_disease": named["diseases"],
        "comorbidity": len(named["diseases"]) > 1,
        "polypharmacy": len(named["medications"]) > 1,
        "review": referral.needs_review,
        **named,
    }
    return Facts(_principal(referral), named, {measure for measure in MEASURES if holds.get(measure)})


def _principal(referral: Referral) -> Principal:
    if not (referral.principal and referral.principal.icd):
        return Principal("no_code")
    (entity, status, term), icd, score = referral.principal
    return Principal(
        # A procedure that is the reason for a referral is no diagnosis.
        status.value if status in CODED_STATUSES else Status.VISIT.value,
        chapter_of(icd),
        category_of(icd),
        term.code,
        # Where a terminology has no code, the term is the user's text.
        term.name if term.code else title_of(icd),
        score,
        entity.start,
        entity.end,
    )


def _icd_of(mention: Mention, coder: Coder) -> str:
    """With a terminology, a mention carries only that one's code."""
    return coder.code([mention.entity.text])[0].icd if coder.terminology else mention.term.code or ""


def _is_cancer(icd: str) -> bool:
    return any(first <= category_of(icd) <= last for first, last in _CANCER_CATEGORIES)
