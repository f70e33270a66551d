import re
import textwrap
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import example, given, strategies as st

from flair_clinical import InputError, Tokenizer, read_splits
from flair_clinical.tokenization import MAX_WINDOW_TOKENS, cut_windows, fold, frequent_words, load_spacy
from tests.samples import awkward_texts

TOKENIZER = Tokenizer()
blank = cache(load_spacy)


def words(text, tokenizer=TOKENIZER):
    return [text[start:end] for start, end in tokenizer(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HTA/DM2,asma.", "HTA / DM 2 , asma ."),
        ("CRÓNICAamigdalitis", "CRÓNICA amigdalitis"),
        ("PMCFASe solicita", "PMCFA Se solicita"),
        ("dolorPaciente", "dolor Paciente"),
        ("ca\u0301ncer\u200b de\r\ncolon", "ca\u0301ncer de colon"),
        ("No HTA \ud83d x", "No HTA x"),
        (" \t\u200b\n", ""),
    ],
)
def test_cuts(text, expected):
    assert words(text) == expected.split()


PIECES = ["pal", "Dr", "EE", "UU", "can", "not", "t", "km", "am", "10", "5", *".,'-/(°$"]


@pytest.mark.parametrize("tokenizer", [TOKENIZER, Tokenizer("en")], ids=repr)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join))
@example("+pal")
@example("cannot°")
def test_no_cut_of_spacys_is_skipped(tokenizer, chunk):
    assert {token.idx for token in blank(tokenizer.pipeline)(chunk)} <= {start for start, _ in tokenizer(chunk)}


def test_a_pipelines_own_affix_cuts_within_a_word(tmp_path):
    pipeline = load_spacy("es")
    pipeline.tokenizer.suffix_search = re.compile("(?<=mg)dl$").search
    pipeline.to_disk(tmp_path / "units")
    assert words("120mgdl", Tokenizer(str(tmp_path / "units"))) == ["120", "mg", "dl"]


@given(awkward_texts)
def test_tokens_are_in_order_and_cover_every_letter_and_digit(text):
    tokens = TOKENIZER(text)
    assert all(start < end and len(text[start:end].split()) == 1 for start, end in tokens)
    assert all(left[1] <= right[0] for left, right in pairwise(tokens))
    assert [c for c in "".join(words(text)) if c.isalnum()] == [c for c in text if c.isalnum()]


@given(st.lists(st.sampled_from(["Dolor. ", "Fin. ", "A,", "\n", "X " * 150]), max_size=12).map("".join))
def test_windows_hold_every_token_once_within_one_line(text):
    tokens = TOKENIZER(text)
    windows = cut_windows(text, tokens)
    assert [index for window in windows for index in window] == list(range(len(tokens)))
    assert all(0 < len(window) <= MAX_WINDOW_TOKENS for window in windows)
    assert not any("\n" in text[tokens[window[0]][0] : tokens[window[-1]][1]] for window in windows)


@pytest.mark.parametrize("case", [str, str.upper])
def test_wrapped_text_is_one_window_and_a_list_is_not(case):
    wrapped = case(textwrap.fill("Paciente con cáncer de colon e insuficiencia renal crónica, " * 4, 72))
    listed = case("Asma\nDiabetes mellitus tipo 2 con complicaciones renales y oftálmicas\nGota\nHTA")
    assert [len(cut_windows(text, TOKENIZER(text))) for text in (wrapped, listed)] == [1, 4]


def test_a_long_line_is_cut_after_a_sentence():
    text = "Dolor de rodilla desde marzo pasado. " * 100
    tokens = TOKENIZER(text)
    assert {text[slice(*tokens[window[-1]])] for window in cut_windows(text, tokens)} == {"."}


def test_stored_rules_stand_in_for_the_pipeline():
    english = Tokenizer("en")
    restored = Tokenizer.from_params({**english.to_params(), "pipeline": "not_installed"})
    assert words("cannot", restored) == words("cannot", english) == ["can", "not"] != words("cannot")


def test_a_missing_pipeline_says_how_to_get_it():
    with pytest.raises(InputError, match="spacy download es_not_installed"):
        Tokenizer("es_not_installed")("hola")


def test_folding_and_frequent_words():
    assert fold("CA\u0301Ncer\u200b12") == fold("cáncer99") == "cancer00"
    assert frequent_words([["Asma", "Pérez"]] * 9 + [["ASMA", "leve"]], min_documents=2) == {"asma"}


def test_real_entities_start_and_end_on_token_boundaries(waiting_list):
    splits = read_splits(waiting_list / "brat")
    reached = []
    for document in splits["train"] + splits["dev"]:
        starts, ends = map(set, zip(*TOKENIZER(document.text), strict=True))
        for entity in document.entities:
            start = entity.end - len(entity.text.lstrip())
            reached.append(start in starts and start + len(entity.text.strip()) in ends)
    assert sum(reached) / len(reached) >= 0.98


def test_a_trained_pipeline_cuts_real_referrals_as_the_blank_one_does(waiting_list):
    pytest.importorskip("es_core_news_md")
    trained = Tokenizer("es_core_news_md")
    for document in read_splits(waiting_list / "brat/dev")["train"]:
        assert trained(document.text) == TOKENIZER(document.text)
