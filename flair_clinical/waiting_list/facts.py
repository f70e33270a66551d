"""What one referral adds to the counts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from ..coding.mentions import DISEASE, MEDICATION, PROCEDURE, Mention, Status
from ..coding.terms import Term, distinct_diseases

# A fact is the name of a table, and then what identifies a row of it.
Fact = tuple[str, ...]
MOST_COUNTED = 5
_NO_VALUE = ("NULL", "NONE", "NAN", "NA", "N/A", "#N/A", "#N/D", "\\N")
_BARE_CODE = re.compile(r"[A-Z]\d\d[. ]?[\dX]?", re.IGNORECASE)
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


def facts_of(text: str, mentions: Iterable[Mention]) -> list[Fact]:
    """Each fact once, however often the referral says it."""
    if not any(map(str.isalnum, text)) or text.strip().upper() in _NO_VALUE:
        return [("summary", "rows"), ("summary", "blank")]
    found: dict[str, dict[str, Term]] = defaultdict(dict)
    for _, entity, status, term in mentions:
        if table := TERM_TABLES.get((entity.type, status)):
            found[table][term.key] = term
    diseases, medications = (distinct_diseases(found[table].values()) for table in ("diseases", "medications"))
    # A code that no terminology explains is, as a rule, the code of a disease that the text also names.
    diseases = [term for term in diseases if not _BARE_CODE.fullmatch(term.name)] or diseases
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
