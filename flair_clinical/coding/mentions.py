"""What each entity of a referral says about its patient."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..formats.tables import MoreColumns
from ..records import Document, Entity
from ..records.scheme import Rule
from ..runtime.errors import InputError, log
from ..tokenization import unaccented
from .terms import Term, Terms

DISEASE, FINDING, MEDICATION, PROCEDURE, RELATIVE = "Disease", "Finding", "Medication", "Procedure", "Family_Member"
NEGATED, PENDING, FAMILY_BACKGROUND, HAS = "Negated", "Pending", "Implicit_Family_Background", "Has"
COUNTED_TYPES = (DISEASE, MEDICATION, PROCEDURE)
# "Sin signos de infección" denies the infection, but "sin tratamiento para HTA" does not deny the HTA.
_STATUS_INHERITED_FROM = {DISEASE: (DISEASE, FINDING), MEDICATION: (FINDING, PROCEDURE), PROCEDURE: (FINDING,)}
_ALLERGY = Rule(
    "Allergen",
    [MEDICATION],
    before=r"\b(?:al\S{1,2}rgi\w*|intoleran\w*|RAM)\b(?: a medicamentos| medicamentosas?)?"
    r"[\s:(+)]*(?:(?:al?|de|la)\s+)*",
)
# The model also takes "señora" or a name for a relative.
_KIN = re.compile(
    r"\b(?:madr|padr|mam|pap|herman|hij|(?:bis)?abuel|ti[oa]|prim|sobrin|niet|espos|parej|marid|conyug|suegr|cunad"
    r"|gemel|melliz|fami|[mp]atern|progenit|moth|fath|parent|sist|broth|sibl|sons?\b|daught|grand|aunt|uncl|cousin)",
    re.IGNORECASE,
)
_LONGEST_TITLE = 120
# The corpus mostly leaves this out of the disease, and it is what tells type 1 from type 2.
_KIND_OF_DIABETES = re.compile(
    r"(?:diabetes(?: mellitus)?|DM)[ ,]+(?:no[ -])?insulino?[ -]?(?:dep|req)\w*", re.IGNORECASE
)
# The corpus labels every ICD-10 title as a disease, also those that only say that there was a visit.
_NO_DIAGNOSIS = re.compile(
    r"(?:otr[ao]s? )?(?:(?:inter)?consultas?|examen(?:es)?|atencion(?:es)? medicas?"
    r"|control(?:es)? (?:general )?de salud)\b"
    r"|observacion(?: y evaluacion(?:es)? medicas?)? por sospecha de "
    r"(?:otras? )?(?:enfermedad|afeccion)(?:es)?(?: [oy]|$)"
    r"|(?:atencion para|consejo y asesoramiento|supervision del uso|sin diagnostico)\b",
    re.IGNORECASE,
)


class Status(StrEnum):
    PATIENT = "patient"
    PENDING = "pending"
    NEGATED = "negated"
    RELATIVE = "relative"
    ALLERGY = "allergy"
    VISIT = "visit"


class Mention(NamedTuple):
    """A disease, a medication or a procedure. `number` is its place in the document's entities."""

    number: int
    entity: Entity
    status: Status
    term: Term


def check_types(types: Sequence[str]) -> None:
    """Refuse a model whose report would be empty, and name the counts that its report would give as zero."""
    if DISEASE not in types:
        raise InputError(
            f"a report counts the types {', '.join(COUNTED_TYPES)}, and this model has {', '.join(types)}; "
            f"train it with --fold YOUR_TYPE={DISEASE}, or list its entities with: tag TABLE -o entities.xlsx"
        )
    if missing := [name for name in (*COUNTED_TYPES, RELATIVE) if name not in types]:
        log.warning("This model has no type %s, so the report counts none of them.", ", ".join(missing))


def mentions_of(document: Document, terms: Terms) -> Iterator[Mention]:
    entities = document.entities
    theirs = {link.tail for link in document.relations if link.type == HAS and _is_relative(entities[link.head])}
    marked = [
        (entity, Status.NEGATED if NEGATED in entity.attributes else Status.RELATIVE)
        for number, entity in enumerate(entities)
        if number in theirs or NEGATED in entity.attributes or FAMILY_BACKGROUND in entity.attributes
    ]
    allergens = _allergens(document)
    for number, entity in enumerate(entities):
        if entity.type in COUNTED_TYPES and (term := _term(entity, document, terms)).key:
            statuses = {status for outer, status in marked if _speaks_for(outer, entity)}
            if statuses:
                status = Status.NEGATED if Status.NEGATED in statuses else Status.RELATIVE
            elif entity.type == MEDICATION and entity.start in allergens:
                status = Status.ALLERGY
            elif entity.type == DISEASE and _NO_DIAGNOSIS.match(unaccented(term.name)):
                status = Status.VISIT
            else:
                status = Status.PENDING if entity.type == PROCEDURE and PENDING in entity.attributes else Status.PATIENT
            yield Mention(number, entity, status, term)


def report_mentions(document: Document, terms: Terms) -> list[Mention]:
    """`mentions_of`; or for a title that gives no diagnosis, which the model may leave untagged, that title."""
    mentions, text = list(mentions_of(document, terms)), document.text
    if not mentions and len(text) <= _LONGEST_TITLE and _NO_DIAGNOSIS.match(unaccented(text).lstrip(" -")):
        return [Mention(-1, Entity(0, len(text), text, DISEASE), Status.VISIT, terms(text))]
    return mentions


def with_plain_visit(mention: Mention, terms: Terms) -> Mention:
    """A visit is known by its first words, and whatever follows them may be a whole referral."""
    if mention.status != Status.VISIT or mention.term.code:
        return mention
    opening = _NO_DIAGNOSIS.search(unaccented(mention.term.name))
    return mention._replace(term=terms(mention.term.name[: opening.end()] if opening else "consulta", link=False))


def status_columns(terms: Terms) -> MoreColumns:
    """The `status`, `term`, `term_key` and `code` of each mention. A term keeps the first name that it came with."""
    names: dict[str, str] = {}

    def values(document: Document) -> list[tuple[str | None, ...]]:
        rows: list[tuple[str | None, ...]] = [(None, None, None, None)] * len(document.entities)
        for number, _, status, term in mentions_of(document, terms):
            rows[number] = status.value, names.setdefault(term.key, term.name), term.key, term.code
        return rows

    return MoreColumns(("status", "term", "term_key", "code"), values)


def _is_relative(entity: Entity) -> bool:
    return entity.type == RELATIVE and bool(_KIN.search(unaccented(entity.text)))


def _term(entity: Entity, document: Document, terms: Terms) -> Term:
    if entity.type != DISEASE:
        return terms(entity.text, link=False)
    kind = _KIND_OF_DIABETES.match(document.text, entity.start)
    return terms(kind.group() if kind and kind.end() > entity.end else entity.text)


def _speaks_for(outer: Entity, entity: Entity) -> bool:
    holds = outer.start <= entity.start and entity.end <= outer.end
    return outer is entity or (holds and outer.type in _STATUS_INHERITED_FROM[entity.type])


def _allergens(document: Document) -> set[int]:
    """Where the medications start that the patient is said to be allergic to, and so does not take."""
    medications = [(entity.start, entity.end, entity.type) for entity in document.entities if entity.type == MEDICATION]
    return {medications[index][0] for index in _ALLERGY.targets(document.text, medications)} if medications else set()
