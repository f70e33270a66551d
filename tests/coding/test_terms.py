import csv
import pickle
import subprocess
import sys
import unicodedata
from importlib.resources import files

import pytest
from hypothesis import given, strategies as st

from flair_clinical.coding.terms import Term
from flair_clinical.coding.words import stems
from flair_clinical.waiting_list.terms import Terms, distinct_diseases

terms = Terms()
WORDS = "HTA DM 2 II tipo de la no especificada sin con Ca mama lesiones crónica uña hepatitis A Sd. (s) , ( ) +"
mentions = st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join)


@pytest.mark.parametrize(
    "same",
    [
        "HTA|H.T.A.|hipertensión arterial|HIPERTENSION ARTERIAL, NO ESPECIFICADA|hipertensión arterial (HTA)",
        "hipertensa|hipertensos|hipertensión|hipertensión arterial",
        "DM2|DM 2|DM II|DMII|dm-2|D.M. tipo 2|D. M. 2|diabetes mellitus tipo 2|Diabetes tipo II",
        "Ca de mama|CA. MAMA|cáncer de la mama|tumor maligno de mama, parte no especificada",
        "Sd. de Down|SD.DOWN|síndrome de Down",
        "Fx de cadera|fracturas de caderas",
        "anemia|Anemia de tipo no especificado|anemia NE|anemia SAI|anemia, sin otra especificación",
        "edema|edema, no clasificado en otra parte|edema (sin especificación)|\tede\u200bma\n",
        "lesión renal|lesiones renales",
        "várices|variz|várice",
        "desdentado parcial|DESDENTADAS PARCIALES",
        "absceso dento-alveolar|absceso dento alveolar|abscesos dentoalveolares",
        "dedo supernumerario|dedo(s) supernumerario(s)",
    ],
)
def test_spellings_of_one_thing_share_a_key(same):
    keys = {terms(mention).key for mention in same.split("|")}
    assert len(keys) == 1 and "" not in keys


@pytest.mark.parametrize(
    "different",
    [
        "diabetes insulinodependiente|diabetes no insulinodependiente|diabetes|diabetes insípida",
        "DM1|DM2",
        "artritis|artrosis|arteritis",
        "hepatitis|hepatitis A|hepatitis B|hepatitis E",
        "hipertensión|hipertensión pulmonar|hipotensión",
        "trastorno de conducta|trastorno de conducto",
        "uña encarnada|encarnada",
        "caries|cara|herpes|hernia",
        "VIH|VIH +",
        "pieza 3.8|pieza 38",
        "CA 125|cáncer 125",
    ],
)
def test_different_things_keep_different_keys(different):
    assert len({terms(mention).key for mention in different.split("|")}) == different.count("|") + 1


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("HTA", "Hipertensión arterial"),
        ("  ÚLCERA   GÁSTRICA, NO ESPECIFICADA.", "Úlcera gástrica"),
        ("SD.ANÉMICO", "Síndrome anémico"),
        ("dm II", "Diabetes mellitus tipo 2"),
        ("erc3", "Enfermedad renal crónica 3"),
        ("hepatitis a", "Hepatitis A"),
        ("nie iii", "Neoplasia intraepitelial III"),
        ("HERNIA NO ESPECIFICADA, SIN GANGRENA", "Hernia, sin gangrena"),
        ("hallux valgus (adquirido", "Hallux valgus (adquirido)"),
        ("absceso dentoalveolar crónico (ADAC)", "Absceso dentoalveolar crónico"),
    ],
)
def test_the_name_is_the_mention_tidied(mention, name):
    assert terms(mention).name == name


@pytest.mark.parametrize("mention", ["", " ", "...", "+", "de la", "no especificada", "\ud83d"])
def test_nothing_is_left_of_a_mention_without_content(mention):
    assert terms(mention) == Term("", "", None)


@given(mentions)
def test_case_accents_and_spacing_change_no_key(mention):
    spellings = [mention.upper(), mention.lower(), unicodedata.normalize("NFD", mention), mention.replace(" ", "\xa0")]
    assert {terms(spelling).key for spelling in spellings} == {terms(mention).key}


@given(st.one_of(mentions, st.text()))
def test_any_text_has_both_a_key_and_a_tidy_name_or_neither(mention):
    term = terms(mention)
    assert bool(term.key) == bool(term.name)
    assert term.name == " ".join(term.name.split())


def test_each_shipped_row_is_listed_once_and_means_its_expansion():
    table = files("flair_clinical.coding").joinpath("abbreviations.csv").read_text(encoding="utf-8")
    rows = list(csv.reader(table.splitlines()))[1:]
    assert len({stems(short) for short, _ in rows}) == len(rows)
    assert [
        short for short, long in rows if not terms(short).key == terms(long).key == terms(terms(short).name).key
    ] == []


def test_a_users_rows_add_override_and_remove():
    own = Terms({"FA": "fibrilación auricular", "tec": "terapia electroconvulsiva", "Ca": "", "HTSV": "HTA severa"})
    names = [own(mention).name for mention in ("F.A.", "TEC", "ca", "htsv")]
    assert names == ["Fibrilación auricular", "Terapia electroconvulsiva", "Ca", "Hipertensión arterial severa"]


def test_an_anchored_row_applies_only_to_a_whole_mention():
    own = Terms({"^lupus$": "lupus eritematoso sistémico"})
    assert [own(mention).name for mention in ("LUPUS", "lupus cutáneo")] == [
        "Lupus eritematoso sistémico",
        "Lupus cutáneo",
    ]


def test_rows_that_lead_to_each_other_come_to_an_end():
    assert Terms({"aa": "bb", "bb": "aa"})("aa").key in {"aa", "bb"}


def test_a_row_that_can_never_apply_is_reported(caplog):
    assert Terms({"LA": "líquido amniótico"})("dolor de la mano").name == "Dolor de la mano"
    assert "'LA' is ignored" in caplog.text


def test_the_memo_is_bounded_and_stays_out_of_a_pickle():
    own = Terms({"FA": "fibrilación auricular"}, [("I48", "Fibrilación auricular")])
    own("quiste de Pérez")
    assert 0 < own.with_code.cache_info().currsize < own.with_code.cache_info().maxsize
    stored = pickle.dumps(own)
    assert "Pérez".encode() not in stored
    assert pickle.loads(stored)("FA").code == "I48"


def test_terms_do_not_load_flair():
    script = "import sys, flair_clinical.coding.terms; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"flair", "spacy"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("found", "kept"),
    [
        ("diabetes|HTA|diabetes mellitus tipo 2|hipertensión arterial", "HTA|DM2"),
        ("caries dentinaria profunda|caries|caries dental|no especificada", "caries dentinaria profunda"),
        ("DM1|diabetes|DM2", "DM1|DM2"),
        ("periodontitis crónica severa|periodontitis severa crónica", "periodontitis crónica severa"),
        ("diabetes|diabetes insípida", None),
        ("HTA|hipertensión arterial pulmonar", None),
        ("asma alérgica|asma no alérgica", None),
        ("bocio|hipotiroidismo sin bocio", None),
        ("diabetes|retinopatía por diabetes", None),
    ],
)
def test_of_two_names_for_one_disease_the_more_exact_is_kept(found, kept):
    result = distinct_diseases(map(terms, found.split("|")))
    assert [term.key for term in result] == [terms(mention).key for mention in (kept or found).split("|")]


@given(st.lists(mentions, max_size=6))
def test_distinct_diseases_are_some_of_those_given_and_stay_distinct(found):
    given_terms = list(map(terms, found))
    result = distinct_diseases(given_terms)
    assert set(result) <= set(given_terms)
    assert bool(result) == any(term.key for term in given_terms)
    assert distinct_diseases(result) == result
