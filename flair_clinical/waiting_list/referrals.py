"""What a tagged referral says of its patient."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..coding.terms import Term, Terms, distinct_diseases
from ..records import Document, Entity
from ..records.statuses import DISEASE, TYPES_WITH_STATUS, Status
from ..runtime.errors import InputError, log

# The type of the entity that carries a principal diagnosis, and its attribute if the diseases in it are its parts.
PRINCIPAL, ONLY_DISEASE = "Principal diagnosis", "Only disease"
# Chosen on the dev referrals, so that 93% of the other rows have the right category.
REVIEW_BELOW = 0.72
_NO_VALUE = ("NULL", "NONE", "NAN", "NA", "N/A", "#N/A", "#N/D", "S/I", "S/D", "\\N")


class Mention(NamedTuple):
    """A disease, a medication or a procedure. A disease that has a code is that code's `term`."""

    entity: Entity
    status: Status
    term: Term


class Diagnosis(NamedTuple):
    """The reason for a referral. Its term has `icd` as its code, or with a terminology, that one's code or none."""

    mention: Mention
    icd: str
    score: float


class Referral(NamedTuple):
    text: str
    principal: Diagnosis | None
    mentions: list[Mention]

    @classmethod
    def of(cls, document: Document, terms: Terms) -> Referral:
        """`document` comes from a `ReferralReader`."""
        principal, mentions = None, list[Mention]()
        for entity in document.entities:
            if entity.type in (*TYPES_WITH_STATUS, PRINCIPAL):
                mention = Mention(
                    entity, Status(entity.status or Status.PATIENT), terms.with_code(entity.text, entity.code)
                )
                if entity.type == PRINCIPAL:
                    principal = Diagnosis(mention, entity.subtype or "", entity.score or 0.0)
                    if ONLY_DISEASE in entity.attributes:
                        whole = mention._replace(entity=replace(entity, type=DISEASE))
                        mentions = [whole] * bool(entity.code) + [
                            other for other in mentions if other.entity.type != DISEASE
                        ]
                elif mention.term.key:
                    mentions.append(mention)
        return cls(document.text, None if is_blank(document.text) else principal, mentions)

    @property
    def needs_review(self) -> bool:
        """Whether its code is doubtful, or it has a text and no code, unless a correction took that away."""
        if self.principal and (self.principal.mention.term.code or not self.principal.icd):
            return self.principal.score < REVIEW_BELOW
        return not is_blank(self.text)

    def terms(self) -> dict[tuple[str, Status], list[Term]]:
        """By type and status, each once. Two wordings of one problem are one disease."""
        found = defaultdict(list)
        for entity, status, term in self.mentions:
            found[entity.type, status].append(term)
        return defaultdict(list, {kind: distinct_diseases(terms) for kind, terms in found.items()})


def is_blank(text: str) -> bool:
    return not any(map(str.isalnum, text)) or text.strip().upper() in _NO_VALUE


def check_types(types: Sequence[str]) -> None:
    """Refuse a model that finds no disease, and name the other types that it would never count."""
    if DISEASE not in types:
        raise InputError(
            f"this needs the types {', '.join(TYPES_WITH_STATUS)}, and the model has {', '.join(types)}; "
            f"train it with --fold YOUR_TYPE={DISEASE}, or list its entities with: tag TABLE -o entities.xlsx"
        )
    if missing := [name for name in TYPES_WITH_STATUS if name not in types]:
        log.warning("This model has no type %s, so none of them is counted.", ", ".join(missing))
