import json
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from flair_clinical import InputError, read_dialogs, read_documents, write_dialogs
from flair_clinical.formats import holds_dialogs, parse_transcript
from flair_clinical.runtime.errors import Losses
from tests.dialog_samples import mentions, record

CASES = Path(__file__).parent / "cases"


def saved(tmp_path, name, value):
    (tmp_path / name).write_text(json.dumps(value))
    return tmp_path / name


def spoken(conversation):
    return [(turn.role, turn.text) for turn in conversation.turns]


def test_our_json_lines_round_trip(dialog_file, dialog_splits, brat_folder):
    assert read_dialogs(dialog_file) == [item for split in dialog_splits.values() for item in split]
    assert holds_dialogs(dialog_file) and not holds_dialogs(brat_folder)


def test_a_record_without_mentions_is_kept(tmp_path):
    line = {"turns": [["doctor", "hola"]], "record": [{"type": "Tos", "state": "Negative"}]}
    write_dialogs(read_dialogs(saved(tmp_path, "a.jsonl", line)), tmp_path / "b.jsonl")
    assert record(read_dialogs(tmp_path / "b.jsonl")[0]) == {"Tos": "negative"}


def test_brat_output_is_a_transcript_with_states_as_attributes(tmp_path, dialog_splits):
    conversation = dialog_splits["dev"][0]
    assert not write_dialogs([conversation], tmp_path / "out")
    (document,) = read_documents(tmp_path / "out")
    expected = [(text, item, (f"State={state}",)) for _, text, item, state in mentions(conversation)]
    assert [(entity.text, entity.type, entity.attributes) for entity in document.entities] == expected
    assert spoken(read_dialogs(tmp_path / "out")[0]) == spoken(conversation)


def test_cmdd_with_its_irregular_turns(tmp_path):
    rows = [("头疼不咳", "BIOI", "头痛 咳嗽", "12"), ("发高烧", "BBI", "高热", "3"), ("肚子疼", "BII", "腹痛", "11")]
    turns = [
        {"speaker": "患者", "sentence": text, "label": tags, "normalized": items.split(), "type": list(states)}
        for text, tags, items, states in rows
    ]
    losses = Losses()
    (conversation,) = read_dialogs(saved(tmp_path, "a.json", {"dialogue-content": turns}), losses=losses)
    assert mentions(conversation) == [
        (0, "头疼", "头痛", "positive"),
        (0, "咳", "咳嗽", "negative"),
        (1, "发高烧", "高热", "unknown"),
    ]
    assert (len(conversation.turns), losses.total()) == (3, 1)


def test_mdcfnpc(tmp_path):
    found = [{"name": "咳嗽", "range": [3, 4], "attr": "不标注"}, {"name": "头痛", "range": [0, 2], "attr": "阴性"}]
    line = {"dialog_id": 4, "dialog_info": [{"sender": "医生", "text": "头疼或咳吗", "ner": found}]}
    (conversation,) = read_dialogs(saved(tmp_path, "a.jsonl", line))
    assert (conversation.id, mentions(conversation)) == (
        4,
        [(0, "头疼", "头痛", "negative"), (0, "咳", "咳嗽", "unknown")],
    )


def test_mie_keeps_its_sliding_windows_through_our_json(tmp_path):
    said = ["", "医生:头晕吗", "患者:不晕", "医生:好"]
    labels = [["症状:头晕-状态:未知"], ["症状:头晕-状态:阴性", "症状:头晕-状态:医生阴性"], []]
    windows = [{"utterances": said[start : start + 2], "label": own} for start, own in enumerate(labels)]
    (conversation,) = read_dialogs(saved(tmp_path, "a.json", [windows]))
    assert [window.turns for window in conversation.windows] == [range(1), range(2), range(1, 3)]
    assert record(conversation) == {"症状:头晕": "negative"}
    write_dialogs([conversation], tmp_path / "b.jsonl")
    assert read_dialogs(tmp_path / "b.jsonl") == [conversation]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_transcript_as_people_type_it(tmp_path, encoding):
    text = "Lunes\r\n\r\n[10:02] MÉDICO : ¿Qué tiene?\r\nPaciente:Tos\r\nFiebre: no\r\n- Madre: Sí\r\nDr. Paz:"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert spoken(read_dialogs(tmp_path / "a.txt")[0]) == [
        ("doctor", "¿Qué tiene?"),
        ("patient", "Tos\nFiebre: no"),
        ("other", "Sí"),
        ("doctor", ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "张医生：有发烧吗\n宝妈：没有",
        "1. 【医生】：有发烧吗\n2、患者：没有",
        "医生 10:32：有发烧吗\nPaciente (10:33): 没有",
        "• **Doctor:** 有发烧吗\n— Sra. Pérez: 没有",
        "Doctor\t有发烧吗\nAna: 没有",
    ],
)
def test_ways_of_naming_who_speaks(text):
    turns = parse_transcript(text, Losses()).turns
    assert [(turn.role == "doctor", turn.text) for turn in turns] == [(True, "有发烧吗"), (False, "没有")]


def wide(text):
    return text.translate({0x20: 0x3000} | {code: code + 0xFEE0 for code in range(0x21, 0x7F)})


def test_a_speaker_with_a_remark_in_wide_brackets():
    turns = read_dialogs(CASES / "speaker-in-wide-brackets.txt")[0].turns
    assert [turn.speaker for turn in turns] == ["医生", "患者", "医生", wide("患者(母亲)")]
    assert (turns[-1].role, turns[-1].text) == ("patient", "不发烧")


@pytest.mark.parametrize("width", [str, wide])
@pytest.mark.parametrize(
    "label",
    [
        *("患者(母亲)", "患者 (母亲, 35岁) ", "患者[母亲]", "患者【母亲】", "(患者)", "[患者]", "【患者(母亲)】"),
        *("患 者", "患者 2", "患者A", "Paciente (madre)", "1.患者", "(1) 患者", "[10:32] 患者(母亲)", "患者 10:32"),
    ],
)
def test_a_label_reads_alike_in_either_width(label, width):
    conversation = parse_transcript(
        f"医生：咳嗽吗\n患者：咳嗽\n医生：发烧吗\n{width(label + ':')}{wide('(不)')}", Losses()
    )
    assert spoken(conversation)[2:] == [("doctor", "发烧吗"), ("patient", wide("(不)"))]


@pytest.mark.parametrize("said", ["38度", "10：30开始的"])
def test_digits_around_a_wide_colon_are_not_a_time(said):
    assert spoken(parse_transcript(f"医生：发烧吗\n患者1：{said}", Losses()))[-1] == ("patient", said)


@pytest.mark.parametrize("lines", ["患儿发烧咳嗽三天：最高39度", "Paciente con tos: sí", "发烧：38度\n发烧：39度"])
def test_symptoms_before_a_colon_stay_text(lines):
    assert parse_transcript(f"医生：你好\n患者：你好\n{lines}", Losses()).turns[-1].text == f"你好\n{lines}"


@given(st.lists(st.sampled_from(["患者：", "Doctor: ", "Ana:", "咳", "tos", "\n", " ", ":"])).map("".join))
def test_a_transcript_loses_no_word_after_its_first_speaker(text):
    conversation = parse_transcript(f"医生：\n{text}", Losses())
    kept = "".join(turn.speaker + turn.text for turn in conversation.turns)
    assert [c for c in kept if c.isalpha()] == [c for c in f"医生{text}" if c.isalpha()]


@pytest.mark.parametrize(
    ("second_turn", "cause"),
    [
        ("hola", "expected a speaker and a text"),
        ({"text": "hola"}, '"speaker" must be str'),
        ({"speaker": "doctor", "text": 5}, '"text" must be str'),
        ({"speaker": "doctor", "text": "a", "entities": [{"start": 0, "end": 1, "type": "X"}]}, '"state" must be one'),
    ],
)
def test_errors_name_the_dialog_and_the_turn(tmp_path, second_turn, cause):
    with pytest.raises(InputError, match=f"a.jsonl, line 1, dialog d7: turn 1: .*{cause}"):
        read_dialogs(saved(tmp_path, "a.jsonl", {"id": "d7", "turns": [["doctor", "hola"], second_turn]}))
