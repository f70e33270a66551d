import json
import os
import pickle
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from flair.nn import Classifier
from gensim.models import KeyedVectors
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from flair_clinical import (
    DocumentCorpus,
    InputError,
    MultiSingleEntityTagger,
    TaggerConfig,
    Tokenizer,
    TrainingSettings,
    new_tagger,
    train,
)
from flair_clinical.embeddings import VectorTable
from flair_clinical.models import tensor_file
from tests.samples import marked, places, small_tagger

TEXT = "Madre con cáncer de colon, sin HTA."


@pytest.fixture
def hub(monkeypatch, model_folder):
    """Stands in for the hub, and records what it was asked for."""
    asked = []

    def download(repository, name):
        asked.append(repository)
        return str(model_folder / name)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


def test_load_takes_a_file_a_folder_or_a_hub_id(tagger, model_folder, hub):
    for name in (model_folder / "model.safetensors", str(model_folder), "some-hospital/referrals"):
        assert MultiSingleEntityTagger.load(name).tag(TEXT) == tagger.tag(TEXT)
    assert hub == ["some-hospital/referrals"]


@pytest.mark.parametrize("name", ["es-referals", "out/model.safetensors", "tests/gone", "./a/b", Path("gone/model")])
def test_a_mistyped_name_or_path_does_not_reach_the_network(hub, name):
    with pytest.raises(InputError, match="no such model"):
        MultiSingleEntityTagger.load(name)
    assert not hub


@pytest.mark.parametrize("kind", [str, Path])
def test_flairs_classifier_loads_it(tagger, model_folder, kind):
    assert Classifier.load(kind(model_folder / "model.safetensors")).tag(TEXT) == tagger.tag(TEXT)


def test_a_folder_gives_its_newest_model(tagger, tmp_path):
    tagger.save(tmp_path / "model.safetensors")
    os.utime(tmp_path / "model.safetensors", (0, 0))
    small_tagger(types=["Newer"]).save(tmp_path / "best-model.pt")
    assert MultiSingleEntityTagger.load(tmp_path).entity_types == ["Newer"]


def test_the_file_remembers_its_settings_and_tokenizer(tmp_path):
    tagger = small_tagger(tokenizer=Tokenizer("en"), mode="independent", parent_types={"Cough": "Disease"})
    tagger.save(tmp_path / "m")
    loaded = MultiSingleEntityTagger.load(tmp_path / "m")
    assert (loaded.config, loaded.entity_types) == (tagger.config, tagger.entity_types)
    assert [token.text for token in loaded.make_sentence("cannot")] == ["can", "not"]


def test_half_precision_is_smaller_and_finds_the_same(tagger, model_folder, tmp_path):
    tagger.save(tmp_path / "m", half_precision=True)
    assert (tmp_path / "m").stat().st_size < 0.7 * (model_folder / "model.safetensors").stat().st_size
    assert places(MultiSingleEntityTagger.load(tmp_path / "m").tag(TEXT)[0]) == places(tagger.tag(TEXT)[0])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_cut_off_foreign_and_newer_files_are_refused(model_folder, tmp_path):
    good = model_folder / "model.safetensors"
    (tmp_path / "pickled").write_bytes(pickle.dumps(Trap(tmp_path / "ran")))
    (tmp_path / "cut").write_bytes(good.read_bytes()[:-100])
    save_file({"weight": torch.ones(1)}, tmp_path / "foreign")
    with safe_open(good, "pt") as file:
        header = json.loads(file.metadata()["flair_clinical"])
    save_file(load_file(good), tmp_path / "newer", {"flair_clinical": json.dumps({**header, "format_version": 99})})
    causes = {"pickled": "never opened", "cut": "cut off", "foreign": "not a flair_clinical", "newer": "version 99"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            MultiSingleEntityTagger.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_failed_save_leaves_the_earlier_file(tagger, model_folder, tmp_path, monkeypatch):
    def fail(tensors, path, metadata):
        path.write_bytes(b"half")
        raise OSError("disk full")

    earlier = Path(shutil.copy(model_folder / "model.safetensors", tmp_path))
    monkeypatch.setattr(tensor_file, "save_file", fail)
    with pytest.raises(OSError, match="disk full"):
        tagger.save(earlier)
    assert list(tmp_path.iterdir()) == [earlier]
    assert earlier.read_bytes() == (model_folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("mode", ["shared", "independent"])
def test_no_name_or_number_of_the_training_text_is_written(tmp_path, splits, mode, capsys):
    keyed = KeyedVectors(2)
    keyed.add_vectors(["con", "zoraidita"], torch.eye(2).numpy())
    corpus = DocumentCorpus({"train": [*splits["train"], marked("Zoraidita, RUT 17654321, con [Disease asma]")]})
    tagger = new_tagger(corpus, TaggerConfig(mode, hidden_size=4), [VectorTable.read(keyed)])
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=1, batch_size=32))
    (path,) = tmp_path.iterdir()
    written = path.read_bytes().lower() + "".join(capsys.readouterr()).lower().encode()
    assert not any(secret in written for secret in (b"zoraidita", b"17654321", b"rodilla"))
    if mode == "independent":
        assert tagger.branches[0].embeddings.parts[0].tuned_rows.tolist() == [0]
