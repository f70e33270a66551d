from hypothesis import given, strategies as st

from flair_clinical import Conversation, Tokenizer, Turn
from flair_clinical.runtime.errors import Losses
from flair_clinical.tokenization import MAX_WINDOW_TOKENS, dialog_tokens
from tests.dialog_samples import turn
from tests.samples import awkward_texts

TOKENIZER = Tokenizer()
turns = st.builds(Turn, st.sampled_from(["doctor", "患者", "Madre"]), awkward_texts | st.just("咳嗽，" * 120))


def test_a_window_is_the_doctors_run_and_the_others_that_follow():
    speakers = ["patient", "doctor", "doctor", "patient", "Madre", "doctor"]
    dialog = dialog_tokens(Conversation([Turn(speaker, "hola") for speaker in speakers]), TOKENIZER, Losses())
    assert [part.window for part in dialog.turn_parts] == [0, 1, 1, 1, 1, 2]


@given(st.lists(turns, max_size=8))
def test_no_turn_and_no_token_is_lost(turns):
    dialog = dialog_tokens(Conversation(turns), TOKENIZER, Losses())
    kept = {index: [] for index in sorted({part.turn for part in dialog.turn_parts})}
    for part in dialog.turn_parts:
        kept[part.turn] += dialog.offsets[part.first + 1 : part.stop]
    assert list(kept.values()) == [TOKENIZER(turn.text) for turn in turns]
    assert [token for window in dialog.windows for token in window] == list(range(len(dialog.words)))
    assert all(0 < len(window) <= MAX_WINDOW_TOKENS + 1 for window in dialog.windows)


def test_chinese_is_cut_into_characters_and_overlapping_mentions_are_counted():
    losses = Losses()
    conversation = Conversation([turn("患者", "有点[A_negative 发[B_positive 烧]]38.5度")])
    dialog = dialog_tokens(conversation, TOKENIZER, losses)
    assert dialog.words[1:] == ["有", "点", "发", "烧", "38", ".", "5", "度"]
    assert dialog.mentions == [(3, 5, "A", "negative", 1, None)]
    assert (dialog.labels, losses.total()) == ([{("A", "negative")}], 1)
