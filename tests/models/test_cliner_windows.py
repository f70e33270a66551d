"""What may pass from one window to another, and by which road."""

import pytest
import torch
from hypothesis import given, strategies as st

from flair_clinical import Conversation, Dialog, Turn
from flair_clinical.models.cliner import links
from flair_clinical.models.cliner.batch import DialogBatch
from flair_clinical.models.cliner.label_head import _found_by_item
from flair_clinical.models.cliner.spans import Spans
from tests.dialog_samples import ITEMS, small_dialog_tagger, turn

TAGGER = small_dialog_tagger()
markups = st.lists(st.sampled_from(["no", "tos", "[Tos_positive tos]", "[Fiebre_positive no sé]"]), max_size=3)
dialogs = st.lists(st.tuples(st.sampled_from(["doctor", "patient"]), markups.map(" ".join)), min_size=1, max_size=4)


def prepared(tagger, conversations):
    batch = DialogBatch([tagger.gold_tokens(Dialog(conversation)) for conversation in conversations])
    items = [ITEMS.index(mention.item) for dialog in batch.dialogs for mention in dialog.mentions]
    return batch, Spans.of(batch, [dialog.mentions for dialog in batch.dialogs]), torch.tensor(items, dtype=torch.long)


def middle_mention(tagger, before, after):
    questions = [f"¿[Tos_positive tos] {before}?", "¿[Tos_positive tos]?", f"¿[Tos_positive tos] {after}?"]
    turns = [said for question in questions for said in (turn("doctor", question), Turn("patient", "sí"))]
    batch, spans, items = prepared(tagger, [Conversation(turns)])
    return tagger.head._mention_vectors(batch, tagger.encoder(batch), spans, items)[-1][1]


@pytest.mark.parametrize("memory", [True, False])
@pytest.mark.parametrize("following_windows", [True, False])
def test_only_the_memory_and_the_window_attention_leave_a_window(memory, following_windows):
    tagger = small_dialog_tagger(memory=memory, following_windows=following_windows)
    plain = middle_mention(tagger, "hoy", "hoy")
    hears = [
        not torch.allclose(plain, middle_mention(tagger, *words), atol=1e-6) for words in (("no", "hoy"), ("hoy", "no"))
    ]
    assert hears == [memory, memory or following_windows]


@given(st.lists(dialogs, min_size=1, max_size=3))
def test_links_are_those_that_a_loop_finds(written):
    batch, spans, items = prepared(TAGGER, [Conversation([turn(*said) for said in dialog]) for dialog in written])
    words = [word for dialog in batch.dialogs for word in dialog.words]
    windows, owners = batch.batch_windows.tolist(), batch.sequences.sequence_ids.tolist()
    item_at = dict(zip(spans.firsts.tolist(), items.tolist(), strict=True))
    near, recalled, later = set(), set(), set()
    for mention, (first, stop) in enumerate(zip(spans.firsts.tolist(), spans.stops.tolist(), strict=True)):
        for token in (token for token, owner in enumerate(owners) if owner == owners[first]):
            if windows[token] == windows[first]:
                near.add((mention, token))
            elif words[token] in words[first:stop] or item_at.get(token) == item_at[first]:
                recalled.add((mention, token))
            if windows[token] > windows[first]:
                later.add((mention, windows[token]))
    for pairs, expected, relations in (
        (links.words_in_window(batch, spans, items), near, links.WINDOW_RELATIONS),
        (links.occurrences_elsewhere(batch, spans, items), recalled, links.MEMORY_RELATIONS),
        (links.following_windows(batch, spans), later, links.FOLLOWING_RELATIONS),
    ):
        assert set(zip(pairs.queries.tolist(), pairs.keys.tolist(), strict=True)) == expected
        assert set(pairs.relations.tolist()) <= set(range(relations))


def test_an_item_whose_states_pass_a_half_together_gets_the_likeliest():
    probabilities = torch.tensor([[0.3, 0.4, 0.1, 0.6, 0.0, 0.7, 0.1, 0.2, 0.1]])
    assert _found_by_item(probabilities).nonzero()[:, 1].tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    ("said", "deciding"),
    [
        (["doctor ¿[Tos_positive tos]?", "doctor ¿Hoy?", "patient Sí"], [2]),
        (["doctor ¿[Tos_positive tos]?", "patient A ver", "patient [Tos_positive tos] sí"], [2, 2]),
        (["doctor Es [Tos_positive tos]. ¿Algo más?", "patient No"], [0]),
        (["doctor ¿[Tos_unknown tos]?"], [0]),
        (["patient ¿Será [Tos_unknown tos]?", "doctor tiene [Tos_unknown tos]", "patient Ya"], [None, None]),
    ],
)
def test_a_corpus_without_deciding_turns_teaches_the_plain_ones(said, deciding):
    tokens = TAGGER.gold_tokens(Dialog([turn(*line.split(" ", 1)) for line in said]))
    assert [mention.decided_by for mention in tokens.mentions] == deciding
