"""What one referral adds to the counts."""

from collections import defaultdict
from itertools import combinations

from ..coding.terms import Term
from ..records.statuses import DISEASE, MEDICATION, PROCEDURE, Status
from .referrals import Referral, is_blank

# A fact is the name of a table, and then what identifies a row of it.
Fact = tuple[str, ...]
MOST_COUNTED = 5
TERM_TABLES = {
    (DISEASE, Status.PATIENT): "diseases",
    (MEDICATION, Status.PATIENT): "medications",
    (PROCEDURE, Status.PENDING): "pending_procedures",
    (DISEASE, Status.RELATIVE): "family_history",
    (DISEASE, Status.NEGATED): "negated_diseases",
    (DISEASE, Status.VISIT): "visits",
}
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
)


def facts_of(referral: Referral) -> list[Fact]:
    """Each fact once, however often the referral says it."""
    if is_blank(referral.text):
        return [("summary", "rows"), ("summary", "blank")]
    terms = referral.terms()
    found: dict[str, dict[str, Term]] = defaultdict(dict)
    for kind, table in TERM_TABLES.items():
        found[table] = {term.key: term for term in terms[kind]}
    if referral.principal and (visit := referral.principal.mention).status == Status.VISIT:
        found["visits"][visit.term.key] = visit.term
    diseases, medications = (list(found[table].values()) for table in ("diseases", "medications"))
    measures = {
        "rows": True,
        "no_disease": not diseases,
        "with_disease": diseases,
        "comorbidity": len(diseases) > 1,
        "polypharmacy": len(medications) > 1,
        **{table: found[table] for table in ("pending_procedures", "family_history", "negated_diseases")},
    }
    return [
        *(("summary", measure) for measure, holds in measures.items() if holds),
        *((table, key) for table, terms in found.items() for key in terms),
        *(("disease_pairs", *pair) for pair in combinations(sorted(term.key for term in diseases), 2)),
        ("comorbidity", _bucket(len(diseases))),
        ("polypharmacy", _bucket(len(medications))),
    ]


def _bucket(count: int) -> str:
    return str(count) if count < MOST_COUNTED else f"{MOST_COUNTED}+"
