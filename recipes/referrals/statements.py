"""Made-up statements around real mentions, for what the corpus has too little of.

Its train split has 56 negated diseases, 72 relatives' diseases and no negated medication, and an analyst's counts turn
on these. The frames and their labels are model-written; the mentions put into them come from the train split.
"""

import random
import re
from collections import defaultdict
from dataclasses import replace

from titles import excerpt

from flair_clinical import Document, Entity, Relation

# A slot is a kind of mention: D disease, S symptom, M medication, P procedure, F relative. After it, - is negated,
# ? is pending, ^ belongs to the frame's relatives, and ~ to a family that is not named further. (a|b) is a choice, and
# a list may follow a slot as in {D-,}.
FRAMES = [
    "(no|sin|niega|no tiene|no presenta|no refiere|sin antecedentes de|niega antecedente de|sin ant. de) {D-,}",
    "(no|sin|niega|sin signos de|sin evidencia de|se descarta|se descartó|nunca ha tenido|negativo para) {D-}",
    "(paciente|pcte|usuaria) (sin|niega|no tiene|sin diagnóstico de|sin historia de) {D-,}",
    "{D-}(: no|: niega|: negativo| \\(-\\)|\\(-\\)| negativo| descartada)",
    "{D}(: sí| \\(+\\)|\\(+\\)), {D-}(: no| \\(-\\)|\\(-\\))",
    "{D-}(: no| \\(-\\)|\\(-\\)), {D}(: sí| \\(+\\)|\\(+\\))",
    "{D}(, | y |. | )(no|sin|niega) {D-}",
    "(no|sin|niega) {D-}(, pero sí|, pero con|, presenta|, con|. Tiene|. Antecedente de|.|;) {D}",
    "(no|sin|niega) {S-,}(. |; |, con |, presenta ){D}",
    "(paciente con|antecedentes de|portador de|diagnóstico de|sospecha de|obs|ant:|control de) {D,}",
    "(descartar|para descartar|no se descarta|no se puede descartar|favor descartar) {D}",
    "{D} (sin tratamiento|no controlada|sin control|no tratada|que no mejora|no especificada|sin complicaciones)",
    "{F} (con|con antecedente de|con diagnóstico de|tiene|tuvo|padece|portadora de|presentó) {D^,}",
    "{F} (fallecido de|fallecida por|falleció de|murió de|operada de|en tratamiento por) {D^}",
    "{F}(:|| con) {D^,}",
    "{F} y {F} (con|fallecidos por|con antecedentes de) {D^}",
    "(antecedente de|antecedentes familiares:|ant. fam.|hijo de|tiene|refiere) {F} con {D^,}",
    "(antecedente de |){D^} (en|en su|de su|por parte de) {F}",
    "{D^} \\({F}\\)",
    "(antecedentes|antecedente|ant.|antec|historia|con antecedentes) (familiares|familiar|fam.)"
    "( de|:| \\(+\\) de|) {D~,}",
    "(paciente con |){D}(, |. | y )(antecedentes familiares|ant. fam.|historia familiar) de {D~}(|. Presenta {D})",
    "(antecedente de |hay |){D~} (en la familia|en su familia|en familiares|por línea materna|por línea paterna)",
    "(sin|no tiene|niega) antecedentes familiares(, presenta|. Tiene|, consulta por| de importancia.) {D}",
    "{F} (sin|no tiene|sin antecedentes de) {D-^}",
    "{F} con {D^,}(. |, |; )(paciente con|paciente presenta|consulta por|actualmente con|se deriva por) {D}",
    "(paciente con |){D,}(, |. | y ){F} con {D^}",
    "{F} (refiere|relata|consulta por|lo trae por|refiere que presenta|refiere antecedente de) ({D}|{S})",
    "(acude con|acompañado de|vive con) (su |){F}( por|, presenta|. Antecedente de|, con diagnóstico de) {D}",
    "(no usa|no toma|sin|no tolera|sin uso de|no está tomando) {M-}",
    "(en tratamiento con|usa|toma|usuario de|medicamentos:|sin respuesta a|no cede con) {M,}",
    "(pendiente|pendiente:|en espera de|tiene pendiente|solicito|se solicita|requiere) {P?}",
    "{P?} pendiente",
    "(se realizó|antecedente de|operado de|trae|control post|ya tiene) {P}",
]
FAMILY_FRAMES = [frame for frame in FRAMES if "{F}" in frame or "~" in frame]
RELATIVES = [
    "madre",
    "madre",
    "madre",
    "padre",
    "padre",
    "mamá",
    "papá",
    "hermano",
    "hermana",
    "hermanos",
    "abuela",
    "abuelo",
    "abuelos",
    "tía",
    "tío",
    "hijo",
    "hija",
    "prima",
    "primo",
    "padres",
    "esposo",
    "esposa",
    "sobrina",
    *(2 * ["abuela", "abuelo", "tía", "tío"]),
]
_ATTRIBUTES = {"-": "Negated", "?": "Pending", "~": "Implicit_Family_Background"}
_SIDED = ("abuela", "abuelo", "tía", "tío")
_CHOICE = re.compile(r"(?<!\\)\(((?:\\.|[^()\\])*)\)")
_SLOT = re.compile(r"\{(\w)([-?^~]*)(,?)\}")
_KINDS = {"Disease": "D", "Sign_or_Symptom": "S", "Medication": "M"}
_KINDS |= dict.fromkeys(("Diagnostic_Procedure", "Laboratory_Procedure", "Therapeutic_Procedure"), "P")


def statements(referrals: list[Document], count: int, seed: int, frames: list[str] = FRAMES) -> list[Document]:
    draw, mentions = random.Random(seed), _mentions(referrals)
    documents = []
    for _ in range(count):
        document = Document("")
        for number in range(draw.choice([1, 1, 2, 2, 3])):
            document.text += draw.choice([". ", ". ", ".  ", "; "]) if number else ""
            _add_statement(document, draw.choice(frames), mentions, draw)
        document.text += draw.choice(["", "."])
        documents.append(document)
    return documents


def _mentions(referrals: list[Document]) -> dict[str, list[Document]]:
    mentions = defaultdict(list)
    for referral in referrals:
        for entity in referral.entities:
            is_plain = len(entity.text.split()) <= 4 and re.fullmatch(r"\w[\w ]*\w", entity.text)
            if entity.type in _KINDS and is_plain and (mention := excerpt(referral, entity.start, entity.end)):
                mention.entities = [replace(inner, attributes=()) for inner in mention.entities]
                mention.entities.sort(key=lambda inner: inner.type != entity.type or inner.text != entity.text)
                mentions[_KINDS[entity.type]].append(mention)
    # Short forms such as HTA are what lists of antecedents are made of.
    mentions["D"] += 3 * [mention for mention in mentions["D"] if len(mention.text) <= 8]
    mentions["F"] = [Document(word, [Entity(0, len(word), word, "Family_Member")]) for word in RELATIVES]
    return mentions


def _add_statement(document: Document, frame: str, mentions: dict[str, list[Document]], draw: random.Random) -> None:
    frame = _CHOICE.sub(lambda match: draw.choice(match[1].split("|")), frame).replace("\\", "")
    frame = _SLOT.sub(lambda match: _listed(match, draw), frame)
    begin, relatives, theirs, position = len(document.text), [], [], 0
    for slot in _SLOT.finditer(frame):
        document.text += frame[position : slot.start()]
        position, kind, marks = slot.end(), slot[1], slot[2]
        mention = draw.choice(mentions[kind])
        attributes = tuple(name for mark, name in _ATTRIBUTES.items() if mark in marks)
        relatives += [len(document.entities)] * (kind == "F")
        theirs += [len(document.entities)] * ("^" in marks)
        entities = [replace(mention.entities[0], attributes=attributes), *mention.entities[1:]]
        document.entities += [entity.shifted(len(document.text)) for entity in entities]
        document.text += mention.text if len(mention.text) <= 5 else mention.text.lower()
        if mention.text in _SIDED and draw.random() < 0.7:
            side = draw.choice(["Maternal", "Paternal"])
            document.text += f" {side.lower().removesuffix('al')}{mention.text[-1]}"
            document.entities[-1] = replace(document.entities[-1], attributes=(side,))
    document.text += frame[position:]
    document.relations += [Relation("Has", head, tail) for head in relatives for tail in theirs]
    if draw.random() < 0.7:
        document.text = document.text[:begin] + document.text[begin].upper() + document.text[begin + 1 :]


def _listed(slot: re.Match[str], draw: random.Random) -> str:
    item = f"{{{slot[1]}{slot[2]}}}"
    last = draw.choice([" ni ", " ni ", ", ni ", " o "] if "-" in slot[2] else [" y ", " y ", ", "])
    return draw.choice([item, item, item + last + item, f"{item}, {item}{last}{item}"]) if slot[3] else item
