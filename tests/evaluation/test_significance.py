import pytest
from scipy.stats import binom

from flair_clinical import InputError
from flair_clinical.evaluation import bootstrap_intervals, compare_predictions
from tests.samples import marked

RIGHT, WRONG = marked("[D asma]"), marked("[F asma]")


def test_with_one_entity_a_document_the_interval_is_the_binomial_one():
    scores = bootstrap_intervals([RIGHT] * 100, [RIGHT] * 70 + [WRONG] * 30).scores
    assert list(scores) == ["strict", "relaxed", "flat", "type D", "type F"]
    assert scores["strict"] == pytest.approx(
        (0.7, *(count / 100 for count in binom.interval(0.95, 100, 0.7))), abs=0.011
    )


def test_entities_of_one_document_are_drawn_together():
    right, wrong = marked("[D asma] " * 50), marked("[F asma] " * 50)
    assert bootstrap_intervals([right, right], [right, wrong]).scores["strict"] == (0.5, 0, 1)


def test_five_wins_and_three_ties_give_the_sign_tests_p_value():
    gold, worse = [RIGHT] * 8, [WRONG] * 5 + [RIGHT] * 3
    found = compare_predictions(gold, gold, worse).scores["strict"]
    assert (found.first, found.second, found.difference, found.p_value) == (1, 3 / 8, 5 / 8, 2 / 2**5)
    assert found.low < 5 / 8 < found.high
    assert compare_predictions(gold, worse, gold).scores["strict"].p_value == found.p_value


def test_equal_predictions_do_not_differ_and_a_seed_repeats():
    gold, guess = [RIGHT] * 30, [RIGHT, WRONG] * 15
    assert compare_predictions(gold, guess, guess).scores["strict"] == (0.5, 0.5, 0, 0, 0, 1)
    assert compare_predictions(gold, gold, guess, resamples=50) == compare_predictions(gold, gold, guess, resamples=50)


@pytest.mark.parametrize(("count", "options"), [(1, {}), (2, {"confidence": 95}), (2, {"resamples": 0})])
def test_what_cannot_be_resampled_is_refused(count, options):
    with pytest.raises(InputError, match="got"):
        bootstrap_intervals([RIGHT] * count, [RIGHT] * count, **options)
