import csv

import pytest
from hypothesis import given, strategies as st

from flair_clinical.coding.terms import Terms, distinct_diseases

TITLES = [
    ("E10-E14", "Diabetes mellitus"),
    ("E11", "Diabetes mellitus no insulinodependiente"),
    ("E14", "Diabetes mellitus, no especificada"),
    ("E039", "Hipotiroidismo, no especificado"),
    ("I10", "Hipertensión esencial (primaria)"),
    ("J45", "Asma"),
    ("J451", "Asma no alérgica"),
    ("J459", "Asma, no especificada"),
    ("K29", "Gastritis y duodenitis"),
    ("K297", "Gastritis, no especificada"),
    ("K053", "Periodontitis crónica"),
    ("M15-M19", "Artrosis"),
    ("M17", "Gonartrosis [artrosis de la rodilla]"),
    ("M179", "Gonartrosis, no especificada"),
    ("M199", "Artrosis, no especificada"),
    ("H900", "Hipoacusia conductiva bilateral"),
    ("Z251", "Necesidad de inmunización contra la influenza [gripe]"),
    ("W42", "Exposición al ruido"),
    ("Z580", "Exposición al ruido"),
]
terms = Terms(terminology=TITLES)


@pytest.mark.parametrize(
    ("mention", "code"),
    [
        ("HTA", "I10"),
        ("hipertensión esencial", "I10"),
        ("DM II", "E11"),
        ("diabetes", "E14"),
        ("asma, no especificada", "J459"),
        ("gonartrosis", "M179"),
        ("ARTROSIS DE RODILLAS", "M179"),
        ("artrosis", "M199"),
        ("K05.3", "K053"),
        ("j45.9", "J459"),
    ],
)
def test_exact_links(mention, code):
    assert terms(mention)[:3] == (f"#{code}", dict(TITLES)[code], code)


@pytest.mark.parametrize(
    ("mention", "code"),
    [
        ("hipotirodismo", "E039"),
        ("hipotioridismo", "E039"),
        ("hipertencion esencial", "I10"),
        ("diabetes melitus tipo II", "E11"),
        ("asma bronquial leve", "J459"),
        ("hipoacusia bilateral conductiva", "H900"),
        ("cronica peridontitis", "K053"),
    ],
)
def test_close_links(mention, code):
    assert terms(mention).code == code


@pytest.mark.parametrize(
    "pair",
    [
        "diabetes mellitus tipo 1|diabetes mellitus tipo 2",
        "hipertiroidismo|hipotiroidismo",
        "gastritis aguda|gastritis crónica",
        "tumor benigno del colon|tumor maligno del colon",
        "bloqueo de rama izquierda|bloqueo de rama derecha",
        "hepatitis A|hepatitis B",
        "hepatitis A|hepatitis",
        "artritis|artrosis",
        "artritis|arteritis",
        "cálculo de la uretra|cálculo del uréter",
        "estenosis uretral|estenosis ureteral",
        "hernia con obstrucción|hernia sin obstrucción",
        "asma alérgica|asma no alérgica",
        "neuropatía diabética|nefropatía diabética",
        "síndrome nefrítico|síndrome nefrótico",
        "disfagia|disfasia",
        "macrocefalia|microcefalia",
        "macrosomía|macrostomía",
        "hipercalemia|hipercalcemia",
        "hernia con obstrucción sin gangrena|hernia con gangrena sin obstrucción",
        "fractura tipo 1 grado 2|fractura tipo 2 grado 1",
    ],
)
def test_neither_of_a_pair_gets_the_code_of_the_other(pair):
    first, second = pair.split("|")
    for title, mention in ((first, second), (second, first)):
        own = Terms(terminology=[("1", title)])
        assert (own(title).code, own(mention).code) == ("1", None)


@pytest.mark.parametrize("mention", ["gripe", "primaria", "K99.9", "hipertiroidismo"])
def test_what_the_terminology_lacks_gets_no_code(mention):
    assert terms(mention).code is None


def test_a_title_of_two_unrelated_codes_gets_neither():
    assert Terms(terminology=[("1", "Colangitis"), ("2", "Colangitis")])("colangitis").code is None


def test_linking_can_be_left_out():
    assert terms("HTA").name == "Hipertensión esencial (primaria)"
    assert terms("HTA", link=False) == Terms()("HTA")


def test_a_terminology_with_serial_codes_synonyms_and_blanks():
    own = Terms(
        terminology=[
            ("1", "Hipertensión arterial"),
            ("12", "Gota"),
            ("12", "Podagra"),
            ("123", "Hipertensión esencial"),
            (" ", "Asma"),
            ("9", ""),
        ]
    )
    assert [own(mention).code for mention in ("HTA", "podagra", "asma", "12", "")] == ["1", "12", None, None, None]
    assert own("podagra").name == "Gota"
    assert len(distinct_diseases([own("HTA"), own("gota")])) == 2


def test_a_dotted_code_stands_under_its_start():
    own = Terms(terminology=[("521", "Caries"), ("521.05", "Odontoclasia")])
    assert distinct_diseases([own("caries"), own("odontoclasia")]) == [own("odontoclasia")]


@pytest.mark.parametrize(
    ("vague", "exact"),
    [
        ("asma", "asma no alérgica"),
        ("diabetes", "DM2"),
        ("artrosis", "artrosis de rodilla derecha"),
        ("gastritis y duodenitis", "gastritis"),
        ("periodontitis", "periodontitis crónica"),
        ("HTA", "HTA severa"),
    ],
)
def test_the_more_exact_of_two_is_kept_in_either_order(vague, exact):
    pair = [terms(vague), terms(exact)]
    assert [term.key for order in (pair, pair[::-1]) for term in distinct_diseases(order)] == 2 * [terms(exact).key]


@given(st.permutations(TITLES))
def test_the_order_of_a_terminology_changes_no_link(titles):
    own = Terms(terminology=titles)
    assert [own(title) for _, title in TITLES] == [terms(title) for _, title in TITLES]


def test_icd_10_titles_find_a_code_of_that_title_or_one_above_it(waiting_list):
    with (waiting_list.parent / "cie-10.csv").open(encoding="utf-8", newline="") as file:
        titles = [(row["code"], row["description"]) for row in csv.DictReader(file)]
    icd = Terms(terminology=titles)
    found = [(code, icd(title).code) for code, title in titles if "-" not in code]
    strays = [(code, link) for code, link in found if link and not code.startswith(link)]
    assert [(code, link) for code, link in strays if icd.coder.title(code) != icd.coder.title(link)] == []
    assert sum(link is None for _, link in found) < len(found) / 100
    mentions = ("HTA", "DM1", "DM2", "Ca de mama", "hipertiroidismo", "hipotiroidismo")
    assert [icd(mention).code for mention in mentions] == ["I10", "E10", "E11", "C509", "E059", "E039"]
