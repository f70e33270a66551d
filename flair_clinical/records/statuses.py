"""Whose a disease, a medication or a procedure is, and how sure."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

DISEASE, MEDICATION, PROCEDURE = TYPES_WITH_STATUS = ("Disease", "Medication", "Procedure")
FINDING, FAMILY_MEMBER, HAS = "Finding", "Family_Member", "Has"


class Status(StrEnum):
    PATIENT = "patient"
    SUSPECTED = "suspected"
    PAST = "past"
    NEGATED = "negated"
    RELATIVE = "relative"
    PENDING = "pending"
    ALLERGY = "allergy"
    VISIT = "visit"


# Attributes by which corpora give a status, in small letters. Where an entity has several, the first here decides.
STATUS_ATTRIBUTES: Mapping[str, str] = {
    "negated": "negated",
    "relative": "relative",
    "implicit_family_background": "relative",
    "family_member": "relative",
    "allergy": "allergy",
    "suspected": "suspected",
    "speculated": "suspected",
    "uncertain": "suspected",
    "visit": "visit",
    "past": "past",
    "pending": "pending",
}


def status_named_by(attributes: Iterable[str], meanings: Mapping[str, str]) -> str | None:
    """`meanings` may know an attribute such as `Assertion=Negated` as a whole, or by its value."""
    names = {name.lower() for attribute in attributes for name in (attribute, attribute.rpartition("=")[2])}
    return next((status for name, status in meanings.items() if name.lower() in names), None) if names else None
