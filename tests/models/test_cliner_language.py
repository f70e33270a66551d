from itertools import product
from pathlib import Path

import pytest
from hypothesis import given

from flair_clinical import ClinerDialogTagger, Conversation, InputError, Turn
from flair_clinical.models.cliner.language import KnownLanguage
from tests.dialog_samples import small_dialog_tagger
from tests.samples import awkward_texts

INVENTED_WORDS = ["".join(letters) for letters in product("bcdfgl", "aeiou", "mnprstv")]
ENGLISH = "Have you had a fever this week? No, but I have been coughing a lot since last Monday night."


def said(*texts):
    return Conversation([Turn("patient", text) for text in texts])


def learned(*texts, times=5, language=None):
    language = language or KnownLanguage()
    for number in range(times):
        language.learn(said(*texts, str(number)))
    return KnownLanguage(language.to_params())


def test_a_trained_model_refuses_another_script_and_an_untrained_one_nothing(dialog_tagger):
    for call in (lambda turns: dialog_tagger.tag([turns]), dialog_tagger.explain):
        with pytest.raises(InputError, match="Cyrillic script, and the model reads only Latin"):
            call([("doctor", "Есть кашель?")])
    assert len(small_dialog_tagger().tag([[("doctor", "Есть кашель?")]])) == 1


def test_another_language_in_the_same_script_is_told_only_by_a_model_that_knows_many_words():
    assert "the model knows only" in learned(" ".join(INVENTED_WORDS)).objection(said(ENGLISH))
    assert learned(" ".join(INVENTED_WORDS)).objection(said("Any fever?")) is None
    assert learned(" ".join(INVENTED_WORDS)).objection(said(ENGLISH, " ".join(INVENTED_WORDS[:9]))) is None
    assert learned(" ".join(INVENTED_WORDS[:30])).objection(said(ENGLISH)) is None


def test_a_rare_word_is_not_kept_however_often_its_dialog_is_seen():
    language = KnownLanguage()
    for _ in range(9):
        language.learn(said("Zoraidita " * 9))
    assert language.to_params() == {"LATIN": []}


def test_further_training_adds_a_language():
    both = learned(ENGLISH, language=learned("有发烧吗"))
    assert [both.objection(said(text)) for text in (ENGLISH, "有发烧吗")] == [None, None]


def test_an_older_file_is_judged_by_its_items_unless_they_are_in_latin_letters():
    assert "Latin script" in KnownLanguage.of_items(["发热", "咳嗽"]).objection(said(ENGLISH))
    stored = ClinerDialogTagger.load(Path(__file__).parents[1] / "stored/version-1/cliner.safetensors")
    assert [stored.language.objection(said(text)) for text in (ENGLISH, "有发烧吗")] == [None, None]


@given(awkward_texts)
def test_a_dialog_with_a_turn_in_the_models_script_is_not_refused_for_a_few_odd_signs(noise):
    assert learned("有发烧吗").objection(said("有发烧吗", noise[:10])) is None
