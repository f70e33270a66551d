import pickle
from importlib.resources import files

import pytest
from hypothesis import given, strategies as st

from flair_clinical import Coder, InputError
from flair_clinical.coding.catalogue import title_key, titles
from flair_clinical.coding.term_files import load_coder

coder = Coder()


def best(text, own=coder):
    return own.candidates([text])[0][0].code


def test_it_is_small_and_has_a_card():
    folder = files("flair_clinical") / "pretrained"
    assert sum(len(file.read_bytes()) for file in (folder / "icd-10").iterdir()) < 20_000_000
    assert "CC BY-NC-SA" in (folder / "icd-10.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("hernia inguinal izquierda", "K40.9"),
        ("DESDENTADA TOTAL", "K08.1"),
        ("ipotiroidizmo", "E03.9"),
        ("Ca de mama", "C50"),
        ("DM II", "E11"),
        ("m171", "M17.1"),
        ("Cáncer de colon T3N0M0", "C18"),
    ],
)
def test_sides_slips_abbreviations_and_typed_codes(text, start):
    assert best(text).startswith(start)


def test_candidates_come_best_first_with_their_titles():
    found, nothing = coder.candidates(["artrosis de rodilla derecha", ""], count=4)
    scores = [candidate.score for candidate in found]
    assert (len(found), nothing, scores) == (4, [], sorted(scores, reverse=True)) and sum(scores) <= 1.001
    assert [candidate.title for candidate in found] == [titles()[candidate.code] for candidate in found]


@given(st.sampled_from([code for code in sorted(titles()) if code[:3] not in ("I84", "D49")]))
def test_a_title_gets_a_code_of_that_title(code):
    assert title_key(titles()[best(titles()[code].upper())]) == title_key(titles()[code])


@given(st.lists(st.text(max_size=30), min_size=1, max_size=4))
def test_any_text_is_coded_alone_as_it_is_among_others(texts):
    assert [coding.code for coding in coder.code(texts)] == [coder.code([text])[0].code for text in texts]


def test_what_it_has_read_stays_out_of_a_pickle():
    own = Coder({"mal raro": "R69"})
    own.code(["quiste de Pérez"])
    stored = pickle.dumps(own)
    assert "Pérez".encode() not in stored and best("MAL RARO.", pickle.loads(stored)) == "R69"


def test_wrong_arguments_are_named():
    with pytest.raises(InputError, match="at least 1"):
        coder.candidates(["asma"], count=0)
    with pytest.raises(TypeError, match="takes strings, got NoneType"):
        coder.candidates(["asma", None])


def test_corrections_as_they_are_typed(tmp_path):
    (tmp_path / "c.csv").write_text("Texto;Código\nAsma;j450\nasma ;J45.0\ngota;\n", "cp1252")
    own = load_coder(corrections=tmp_path / "c.csv")
    assert [coding.code for coding in own.code(["ASMA", "gota", "HTA"])] == ["J45.0", None, "I10"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Pérez,XYZ", "row 1 below the header: its code"),
        ("Pérez,I10.7", "not in the catalogue"),
        ("Pérez,J45\npérez,I10", "rows 1 and 2 below"),
    ],
)
def test_wrong_corrections_are_refused_by_their_row(tmp_path, rows, message):
    (tmp_path / "c.csv").write_text(f"text,code\n{rows}\n", "utf-8")
    with pytest.raises(InputError, match=message) as error:
        load_coder(corrections=tmp_path / "c.csv")
    assert "érez" not in str(error.value)
