import pytest

from flair_clinical import Rule, Scheme
from flair_clinical.datasets import WAITING_LIST_RULES
from tests.samples import detailed_referrals, marked


def ruled(markup):
    document = marked(markup)
    places = [(entity.start, entity.end, entity.type) for entity in document.entities]
    return {
        (document.entities[index].text, rule.attribute[:8])
        for rule in WAITING_LIST_RULES
        for index in rule.targets(document.text, places)
    }


@pytest.mark.parametrize(
    ("markup", "theirs"),
    [
        (
            "Antecedentes familiares de [Disease DM], [Disease HTA] y [Disease gota]. Tiene [Disease asma]",
            "DM HTA gota",
        ),
        ("ANT. FAM.: [Disease DM] [Disease asma]", "DM"),
        ("antecedente familiar [Disease cáncer], consulta por [Disease asma]", "cáncer"),
        ("[Disease Historia familiar de [Disease gota]]", "Historia familiar de gota"),
        ("sin antecedentes de [Disease gota] en la familia", "gota"),
        ("sin antecedentes familiares [Disease asma] leve", ""),
        ("Sin [Finding antecedentes familiares], [Disease asma]", ""),
        ("antecedentes familiares: no. [Disease asma]", ""),
        ("Tiene antecedentes familiares. [Disease Asma] leve", ""),
        ("[Disease hipercolesterolemia] familiar", ""),
    ],
)
def test_family_background(markup, theirs):
    assert {word for text, _ in ruled(markup) for word in text.split()} == set(theirs.split())


def test_the_side_of_the_family():
    markup = "[Family_Member Abuela] MATERNA y [Family_Member tío paterno], [Family_Member hijo] con lactancia materna"
    assert ruled(markup) == {("Abuela", "Maternal"), ("tío paterno", "Paternal")}


def test_a_scheme_has_what_its_documents_use_less_what_rules_give():
    documents = [document.fold_types({"Symptom": "Finding"}) for document in detailed_referrals(30, "train")]
    scheme = Scheme.of(documents, [Rule("Negated", ["Disease"], before="sin")])
    assert scheme.subtypes == {"Finding": ["Symptom"]}
    assert scheme.attributes == {"Body_Part": ["Side=derecho", "Side=izquierdo"]}
    assert scheme.relations == (("Has", "Family_Member", "Disease"), ("Site", "Disease", "Body_Part"))
