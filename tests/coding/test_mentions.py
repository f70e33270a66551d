from dataclasses import replace

import pytest
from flair_clinical.coding.mentions import mentions_of

from flair_clinical import Relation
from flair_clinical.coding.terms import Terms
from flair_clinical.waiting_list.facts import facts_of
from tests.samples import marked

TERMS = Terms()


def document(markup, first_is=None, has=None):
    found = marked(markup)
    found.entities[0] = replace(found.entities[0], attributes=(first_is,) if first_is else ())
    return replace(found, relations=[Relation("Has", *has)] if has else [])


@pytest.mark.parametrize(
    ("referral", "statuses"),
    [
        (document("no [Disease HTA], [Disease asma]", "Negated"), ["negated", "patient"]),
        (document("sin [Finding signos de [Disease gota]]", "Negated"), ["negated"]),
        (document("sin [Procedure terapia para [Disease gota]]", "Negated"), ["negated", "patient"]),
        (document("[Family_Member madre] con [Disease gota]", has=(0, 1)), ["relative"]),
        (document("[Procedure eco] con [Disease quiste]", "Pending", has=(0, 1)), ["pending", "patient"]),
        (document("[Disease gota] en la familia", "Implicit_Family_Background"), ["relative"]),
        (
            document("Alérgica a la [Medication penicilina] y [Medication AINES], usa [Medication losartán]"),
            ["allergy", "allergy", "patient"],
        ),
        (document("[Disease Consulta no Especificada], [Disease sospecha de gota]"), ["visit", "patient"]),
        (document("[Disease Observación por sospecha de enfermedad o afección no especificada]"), ["visit"]),
    ],
)
def test_whose_a_mention_is(referral, statuses):
    assert [mention.status for mention in mentions_of(referral, TERMS)] == statuses


@pytest.mark.parametrize(
    ("markup", "diseases"),
    [
        ("[Disease HTA], [Disease hipertensión arterial]", "1"),
        ("[Disease diabetes], [Disease DM2]", "1"),
        ("[Disease K053] [Disease periodontitis crónica]", "1"),
        ("[Disease Diabetes mellitus] no insulinodependiente, [Disease DM1]", "2"),
        ("[Disease Poliartrosis, (reumatismos)] y [Disease poliartrosis primaria]", "1"),
        ("[Disease DM1], [Disease DM2], [Disease HTA]", "3"),
    ],
)
def test_a_disease_named_twice_is_not_comorbidity(markup, diseases):
    referral = marked(markup)
    facts = facts_of(referral.text, mentions_of(referral, TERMS))
    assert ("comorbidity", diseases) in facts
    assert len(facts) == len(set(facts))
