import json
import os
import pickle
import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import pytest
import torch
from flair.nn import Classifier
from huggingface_hub import errors
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from flair_clinical import (
    ClinerDialogTagger,
    DocumentCorpus,
    InputError,
    LayeredTagger,
    MultiSingleEntityTagger,
    NestedTagger,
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
    for name in (model_folder / "model.safetensors", str(model_folder), "hf://some-hospital/referrals"):
        assert MultiSingleEntityTagger.load(name).tag(TEXT) == tagger.tag(TEXT)
    assert hub == ["some-hospital/referrals"]


@pytest.mark.parametrize(
    "name", ["es-referals", "out/model.safetensors", "tests/gone", "./a/b", Path("gone/model"), "modelos/v2"]
)
def test_a_mistyped_name_or_path_does_not_reach_the_network(hub, name):
    with pytest.raises(InputError, match="no such model"):
        MultiSingleEntityTagger.load(name)
    assert not hub


def test_a_bare_hub_id_opens_only_what_was_downloaded_before(tagger, model_folder, hub, monkeypatch):
    with pytest.raises(InputError, match="write hf://some-hospital/referrals"):
        MultiSingleEntityTagger.load("some-hospital/referrals")
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda _, name: str(model_folder / name))
    assert MultiSingleEntityTagger.load("some-hospital/referrals").tag(TEXT) == tagger.tag(TEXT)
    assert not hub


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("GatedRepoError", "is gated"),
        ("RepositoryNotFoundError", "is not on the hub"),
        ("EntryNotFoundError", "holds no model.safetensors"),
        ("LocalEntryNotFoundError", "out of reach"),
    ],
)
def test_each_failure_of_the_hub_has_its_cause(monkeypatch, error, cause):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", Mock(side_effect=getattr(errors, error)("")))
    with pytest.raises(InputError, match=cause):
        MultiSingleEntityTagger.load("hf://some-hospital/referrals")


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


@pytest.fixture(scope="module")
def bad_files(model_folder, tmp_path_factory):
    folder, good = tmp_path_factory.mktemp("bad"), model_folder / "model.safetensors"
    (folder / "pickled").write_bytes(pickle.dumps(Trap(folder / "ran")))
    (folder / "flair").mkdir()
    torch.save(Trap(folder / "ran"), folder / "flair/best-model.pt")
    (folder / "empty").touch()
    (folder / "cut").write_bytes(good.read_bytes()[:-100])
    save_file({"weight": torch.ones(1)}, folder / "foreign")
    with safe_open(good, "pt") as file:
        header = json.loads(file.metadata()["flair_clinical"])
    for name, own in {"newer": {**header, "format_version": 99}, "bare": {"format_version": 1}}.items():
        save_file(load_file(good), folder / name, {"flair_clinical": json.dumps(own)})
    tensor_file.write_tensor_file(folder / "checkpoint", "checkpoint", {})
    return folder


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pickled", "never opened"),
        ("flair", "never opened"),
        ("empty", "cut off"),
        ("cut", "cut off"),
        ("foreign", "not a flair_clinical"),
        ("newer", "version 99"),
        ("bare", "damaged"),
        ("checkpoint", "holds a checkpoint"),
    ],
)
def test_a_bad_file_is_refused_by_every_loader_and_command(bad_files, name, cause, run, brat_folder, dialog_file):
    path, out = bad_files / name, bad_files / "out"
    for kind in (NestedTagger, MultiSingleEntityTagger, LayeredTagger, ClinerDialogTagger):
        with pytest.raises(InputError, match=cause):
            kind.load(path)
    for arguments in (
        ("tag", "--text", TEXT),
        ("report", Path(__file__).parents[2] / "recipes/samples/waiting-list.csv"),
        ("dialog", dialog_file),
        ("evaluate", dialog_file),
        ("evaluate", brat_folder),
        ("check", brat_folder),
        ("train", brat_folder, "-o", out),
    ):
        status, printed, err = run(*arguments, "--model", path)
        assert (status, printed) == (1, "") and re.match(
            f"Error: {re.escape(str(path))}.*{cause}", err.splitlines()[-1]
        )
    assert not (bad_files / "ran").exists() and not out.exists()


def test_a_model_of_the_other_kind_is_named(run, model_folder, dialog_file):
    assert "holds a MultiSingleEntityTagger" in run("dialog", dialog_file, "--model", model_folder)[2]
    assert "holds a ClinerDialogTagger" in run("tag", "--text", TEXT, "--model", "zh-symptoms")[2]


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
    vectors = VectorTable.from_words([("con", 0), ("zoraidita", 1)], torch.eye(2).numpy())
    corpus = DocumentCorpus({"train": [*splits["train"], marked("Zoraidita, RUT 17654321, con [Disease asma]")]})
    tagger = new_tagger(corpus, TaggerConfig(mode, hidden_size=4), [vectors])
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=1, batch_size=32))
    (path,) = tmp_path.iterdir()
    written = path.read_bytes().lower() + "".join(capsys.readouterr()).lower().encode()
    assert not any(secret in written for secret in (b"zoraidita", b"17654321", b"rodilla"))
    if mode == "independent":
        assert tagger.branches[0].embeddings.parts[0].tuned_rows.tolist() == [0]
