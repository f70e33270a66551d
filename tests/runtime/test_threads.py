import pytest
import torch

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
