import polars as pl
import pytest
import torch

from flair_clinical import Ensemble, NestedTagger, code_table
from tests.dialog_samples import small_dialog_tagger
from tests.samples import small_tagger


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("make", "layer", "item"),
    [
        (small_tagger, "branches.0.output", "Dolor de rodilla desde ayer"),
        (small_dialog_tagger, "encoder", [("doctor", "有发烧吗")] * 3),
    ],
)
def test_only_a_large_call_is_shared_among_threads(two_threads, make, layer, item):
    tagger, threads = make(), []
    tagger.get_submodule(layer).register_forward_hook(lambda *_: threads.append(torch.get_num_threads()))
    tagger.tag([item])
    tagger.tag([item] * 1500)
    assert (threads[0], max(threads), torch.get_num_threads()) == (1, 2, 2)


def test_a_short_list_and_an_ensemble_get_one_thread_too(two_threads):
    tagger, threads = NestedTagger.load("es-referrals"), []
    tagger.branches[0].output.register_forward_hook(lambda *_: threads.append(torch.get_num_threads()))
    code_table(pl.DataFrame({"text": ["asma"]}), tagger)
    Ensemble([tagger]).tag("asma")
    assert threads == [1, 1]
