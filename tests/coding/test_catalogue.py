import pytest
from hypothesis import given, strategies as st

from flair_clinical.coding.catalogue import category_of, chapter_of, dotted, title_key, title_of, titles, typed_codes

codes = st.sampled_from(sorted(titles()))


@given(codes, st.sampled_from([".", ",", " ", ""]), st.sampled_from([str.lower, str.upper]))
def test_a_code_is_read_however_it_is_typed(code, dot, recase):
    assert dotted(recase(code.replace(".", dot))) == code


@given(codes)
def test_a_code_lies_in_its_chapter(code):
    first, last = chapter_of(code).split()[0].split("-")
    assert first <= category_of(code) <= last


@given(codes)
def test_case_spaces_and_signs_change_no_titles_key(code):
    assert title_key(f" {titles()[code].upper().replace(' ', '  ')}.") == title_key(titles()[code])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("M171 GONARTROSIS", ["M17.1"]),
        ("(k02.1)", ["K02.1"]),
        ("I10X HTA", ["I10"]),
        ("k02,1", ["K02.1"]),
        ("fractura T12,1 mes", []),
    ],
)
def test_codes_typed_in_a_text(text, found):
    assert typed_codes(text) == found


def test_a_finer_code_than_the_catalogues_has_the_title_above_it():
    assert (title_of("K02.1ZZ"), title_of("Ñ99")) == (title_of("K02.1"), None)
