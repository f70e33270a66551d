import pytest

from flair_clinical import Rule, Scheme
from tests.samples import detailed_referrals, marked

DOUBTED = Rule("Suspected", types=["Disease"], before=r"\bsospecha de", after=r"\?")


@pytest.mark.parametrize(
    ("markup", "doubted"),
    [
        ("Sospecha de [Disease DM], [Disease HTA] y [Disease gota]. Tiene [Disease asma]", ["DM", "HTA", "gota"]),
        ("sospecha de [Disease cáncer], consulta por [Disease asma]", ["cáncer"]),
        ("[Disease asma]? [Disease gota]", ["asma"]),
        ("sospecha de [Finding tos]", []),
    ],
)
def test_a_rule_points_at_the_list_after_its_cue_or_the_entity_before_it(markup, doubted):
    document = marked(markup)
    places = [(entity.start, entity.end, entity.type) for entity in document.entities]
    assert [document.entities[index].text for index in sorted(set(DOUBTED.targets(document.text, places)))] == doubted


def test_a_scheme_has_what_its_documents_use_less_what_rules_give():
    documents = [document.fold_types({"Symptom": "Finding"}) for document in detailed_referrals(30, "train")]
    scheme = Scheme.of(documents, [Rule("Negated", ["Disease"], before="sin")])
    assert scheme.subtypes == {"Finding": ["Symptom"]}
    assert scheme.attributes == {"Body_Part": ["Side=derecho", "Side=izquierdo"]}
    assert scheme.relations == (("Has", "Family_Member", "Disease"), ("Site", "Disease", "Body_Part"))
