import pytest

from flair_clinical import Conversation, Turn
from flair_clinical.records.conversation import RecordEntry
from tests.dialog_samples import turn


@pytest.mark.parametrize(
    ("states", "final", "turns"),
    [
        ("unknown unknown", "unknown", (0, 1)),
        ("negative unknown unknown", "negative", (0,)),
        ("positive positive negative", "positive", (0, 1)),
        ("positive negative", "negative", (1,)),
        ("negative unknown positive", "positive", (2,)),
    ],
)
def test_the_record_settles_each_item_once(states, final, turns):
    conversation = Conversation([turn("doctor", f"[Tos_{state} tos]") for state in states.split()])
    assert conversation.record == [RecordEntry("Tos", final, turns)]


@pytest.mark.parametrize(
    ("role", "speakers"),
    [
        ("doctor", ["doctor", "MÉDICO", "Me\u0301dica", "Dra. Rojas", "El médico", "医生", "张医生", "主治医师"]),
        ("patient", ["Patient", " paciente ", "患者"]),
        ("other", ["Madre", "Padre", "Drago", "患儿家长", ""]),
    ],
)
def test_speakers_own_words_give_their_roles(role, speakers):
    assert {Turn(speaker, "").role for speaker in speakers} == {role}


def test_mentions_without_a_name_stay_out_of_the_record():
    assert Conversation([turn("doctor", "[undefined_positive algo]")]).record == []
