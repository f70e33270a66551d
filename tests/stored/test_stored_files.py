"""Files as earlier releases wrote them. Never write these anew: a new format version gets a new folder."""

import json
from pathlib import Path

import pytest

import flair_clinical as fc

KINDS = {
    "multi-single-entity": fc.MultiSingleEntityTagger,
    "layered": fc.LayeredTagger,
    "cliner": fc.ClinerDialogTagger,
}


def assert_holds(new, old):
    """Later releases may add keys, and other hardware may round a score differently."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, abs=0.002) if isinstance(old, float) else old)


@pytest.mark.parametrize("version", sorted(Path(__file__).parent.glob("version-*")), ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", KINDS)
def test_a_stored_model_tags_as_it_did_and_its_output_opens_whole(version, name, tmp_path, monkeypatch):
    # The stored scores are those of float32, which all hardware has.
    monkeypatch.setattr("flair_clinical.runtime.devices.has_bfloat16", lambda: False)
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "DEFAULT")
    read, write = (fc.read_dialogs, fc.write_dialogs) if name == "cliner" else (fc.read_documents, fc.write_documents)
    stored = version / f"{name}.jsonl"
    old = [json.loads(line) for line in stored.read_text("utf-8").splitlines()]
    assert '"score"' in json.dumps(old)
    for records in (read(stored), KINDS[name].load(version / f"{name}.safetensors").tag(read(stored))):
        write(records, tmp_path / "again.jsonl")
        assert_holds([json.loads(line) for line in (tmp_path / "again.jsonl").read_text("utf-8").splitlines()], old)


@pytest.mark.parametrize("name", KINDS)
def test_models_of_version_1_still_predict_in_float32(name):
    files = (Path(__file__).parent / f"version-{version}/{name}.safetensors" for version in (1, 2))
    assert [KINDS[name].load(file).config.bfloat16 for file in files] == [False, True]


def test_models_before_version_3_never_predict_in_integers():
    files = (Path(__file__).parent / f"version-{version}/layered.safetensors" for version in (1, 2, 3))
    assert [fc.NestedTagger.load(file).config.int8 for file in files] == [False, False, True]


def test_stored_codes_and_statuses_open():
    documents = fc.read_documents(Path(__file__).parent / "version-3/codes.jsonl")
    found = [(entity.status, entity.code) for document in documents for entity in document.entities if entity.code]
    assert found == [("relative", "C18.9"), ("negated", "I10"), ("suspected", "H40.9")]
