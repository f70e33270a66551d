"""A model that a server keeps: called from several threads, and for ever."""

import gc
import random
import string
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from flair_clinical import ClinerDialogTagger
from tests.dialog_samples import mentions, small_dialog_tagger
from tests.samples import small_tagger


def test_dialogs_depend_neither_on_neighbours_nor_on_threads(dialog_model_folder, dialog_splits):
    tagger = ClinerDialogTagger.load(dialog_model_folder)
    with ThreadPoolExecutor(4) as pool:
        alone = [mentions(tagged) for (tagged,) in pool.map(tagger.tag, ([item] for item in dialog_splits["test"]))]
    assert any(alone) and alone == list(map(mentions, tagger.tag(dialog_splits["test"])))


@pytest.mark.parametrize("for_dialogs", [False, True])
def test_ever_new_words_fill_nothing_but_bounded_caches(for_dialogs):
    tagger, draw = small_dialog_tagger() if for_dialogs else small_tagger(), random.Random(1)
    modules = [module for name, module in sys.modules.items() if name.startswith("flair_clinical.")]
    holders = [*modules, tagger.text_tokenizer]
    caches = [value for holder in holders for value in vars(holder).values() if hasattr(value, "cache_info")]
    assert caches and all(cache.cache_info().maxsize for cache in caches)

    def memory_after(calls):
        for _ in range(calls):
            # With signs in it, a word goes through spaCy.
            speaker, *words = ("({}/{})".format(*new_words(draw, 2)) for _ in range(41))
            tagger.tag([[(speaker, " ".join(words))]] if for_dialogs else " ".join(words))
        for cache in caches:
            cache.cache_clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    memory_after(5)
    tracemalloc.start()
    try:
        before, after = memory_after(25), memory_after(75)
    finally:
        tracemalloc.stop()
    # To keep the 6,000 new words would take five times this.
    assert after - before < 60_000


def new_words(draw, count):
    return ["".join(draw.choices(string.ascii_lowercase, k=8)) for _ in range(count)]
