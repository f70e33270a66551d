import re
import signal
import subprocess
import sys

import pytest
import torch
from filelock import FileLock
from flair.data import Sentence
from flair.embeddings import TransformerWordEmbeddings

from flair_clinical import (
    DialogCorpus,
    DocumentCorpus,
    InputError,
    MultiSingleEntityTagger,
    TrainingSettings,
    score_tagger,
    train,
)
from flair_clinical.evaluation import Counts
from flair_clinical.runtime.devices import has_bfloat16
from flair_clinical.training import LengthSampler
from flair_clinical.training.history import History
from tests.dialog_samples import small_dialog_tagger
from tests.processes import run_apart
from tests.samples import TYPES, marked, referrals, small_tagger, tiny_transformer

KILL_WHILE_SAVING = """
import signal
from flair_clinical.models import tensor_file
def save_file(tensors, path, metadata, save=tensor_file.save_file):
    if path.name == "model.safetensors":
        path.write_bytes(b"half")
        signal.raise_signal(signal.SIGKILL)
    save(tensors, path, metadata)
tensor_file.save_file = save_file
"""


def same_weights(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values(), strict=True))


def interrupt_at(monkeypatch, call, kind=MultiSingleEntityTagger):
    original, calls = kind.forward_loss, iter(range(10**6))

    def forward_loss(self, batch):
        if next(calls) == call:
            raise KeyboardInterrupt
        return original(self, batch)

    monkeypatch.setattr(kind, "forward_loss", forward_loss)


def script_dev_scores(monkeypatch, scores):
    """Make dev F1 follow `scores`, and return the output weights that each was given to."""
    weights, remaining = [], iter(scores)

    def counts(tagger, _):
        weights.append(tagger.branches[0].output.weight.clone())
        return Counts(next(remaining), 10, 10)

    monkeypatch.setattr(MultiSingleEntityTagger, "selection_counts", counts)
    return weights


def test_it_learns_and_leaves_only_the_model(tagger, model_folder, splits):
    assert score_tagger(tagger, splits["test"]).strict.f1 > 0.95
    assert [path.name for path in model_folder.iterdir()] == ["model.safetensors"]


def test_a_seed_repeats_and_progress_goes_to_standard_error(tmp_path, corpus, capsys):
    taggers = [small_tagger() for _ in range(3)]
    for tagger, seed in zip(taggers, (5, 5, 6), strict=True):
        train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=2, seed=seed))
    assert same_weights(*taggers[:2]) and not same_weights(*taggers[1:])
    out, err = capsys.readouterr()
    assert not out and "epoch 1/2" in err and "left" in err


@pytest.mark.parametrize(("mode", "optimizer", "call"), [("shared", "adamw", 25), ("independent", "sgd", 55)])
def test_a_resumed_run_ends_where_an_uninterrupted_one_does(
    tmp_path, corpus, monkeypatch, capsys, mode, optimizer, call
):
    settings = TrainingSettings(optimizer, max_epochs=4, batch_size=8)
    straight, resumed = small_tagger(mode=mode), small_tagger(mode=mode)
    histories = train(straight, corpus, tmp_path / "straight", settings)
    interrupt_at(monkeypatch, call)
    with pytest.raises(KeyboardInterrupt):
        train(small_tagger(mode=mode), corpus, tmp_path / "resumed", settings)
    assert not (tmp_path / "resumed/model.safetensors").exists()
    with pytest.raises(InputError, match="other data or settings"):
        train(resumed, corpus, tmp_path / "resumed", TrainingSettings(max_epochs=9))
    assert train(resumed, corpus, tmp_path / "resumed", settings) == histories
    assert "resuming after epoch" in capsys.readouterr().err
    assert same_weights(straight, resumed)


def test_a_dialog_tagger_resumes_too_even_as_the_object_that_was_interrupted(tmp_path, dialog_splits, monkeypatch):
    corpus, settings = DialogCorpus({"train": dialog_splits["dev"]}), TrainingSettings(max_epochs=3)
    straight, resumed = (small_dialog_tagger(dropout=0.2) for _ in range(2))
    train(straight, corpus, tmp_path / "straight", settings)
    interrupt_at(monkeypatch, 7, type(resumed))
    with pytest.raises(KeyboardInterrupt):
        train(resumed, corpus, tmp_path / "resumed", settings)
    train(resumed, corpus, tmp_path / "resumed", settings)
    assert same_weights(straight, resumed)


def test_the_command_resumes_after_a_kill(tmp_path, brat_folder, run):
    arguments = ["train", str(brat_folder), "--epochs", "6", "--hidden-size", "8", "-o"]
    command = [sys.executable, "-m", "flair_clinical", *arguments, tmp_path / "killed"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "epoch 1/6" in line)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "resuming after epoch" in run(*arguments, tmp_path / "killed")[2]
    run(*arguments, tmp_path / "straight")
    assert same_weights(*(MultiSingleEntityTagger.load(tmp_path / name) for name in ("killed", "straight")))


def test_ctrl_c_fails_the_command_and_keeps_the_earlier_model(tmp_path, brat_folder, run, monkeypatch):
    (tmp_path / "model.safetensors").write_text("earlier")
    interrupt_at(monkeypatch, 3)
    status, out, err = run("train", brat_folder, "-o", tmp_path, "--hidden-size", 8, "--batch-size", 40)
    assert status and not out and "again to resume" in err
    assert (tmp_path / "model.safetensors").read_text() == "earlier"


def test_a_full_disk_keeps_the_earlier_model(tmp_path, brat_folder, run):
    resource = pytest.importorskip("resource")
    (tmp_path / "model.safetensors").write_text("earlier")
    arguments = ["train", brat_folder, "-o", tmp_path, "--hidden-size", 8, "--batch-size", 40, "--epochs", 1]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, limits[1]))
    try:
        status, _, err = run(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1 and re.fullmatch(f"Error: {re.escape(str(tmp_path))}.*File too large.*", err.splitlines()[-1])
    assert (tmp_path / "model.safetensors").read_text() == "earlier"
    assert run(*arguments)[0] == 0 and [path.name for path in tmp_path.iterdir()] == ["model.safetensors"]


def test_a_kill_while_saving_keeps_the_earlier_model_and_the_finished_epochs(tmp_path, brat_folder, run):
    (tmp_path / "model.safetensors").write_text("earlier")
    arguments = f"train {brat_folder} -o {tmp_path} --hidden-size 8 --batch-size 40 --epochs 1"
    assert run_apart(KILL_WHILE_SAVING, arguments, tmp_path)[0] == -signal.SIGKILL
    assert (tmp_path / "model.safetensors").read_text() == "earlier"
    status, _, err = run(*arguments.split())
    assert status == 0 and "epoch 1/1" not in err
    assert MultiSingleEntityTagger.load(tmp_path).entity_types == TYPES


def test_each_type_stops_by_itself_and_keeps_its_own_best_epoch(tmp_path, corpus, monkeypatch):
    weights = script_dev_scores(monkeypatch, [5, 4, 3, 1, 2, 6, 5, 5])
    tagger = small_tagger(types=["Disease", "Body_Part"], mode="independent")
    histories = train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=9, patience=2, batch_size=32))
    assert [(history.best_epoch, history.epochs) for history in histories] == [(1, 3), (3, 5)]
    assert torch.equal(tagger.branches[0].output.weight, weights[0])
    assert torch.equal(tagger.branches[1].output.weight, weights[5])


def test_types_trained_in_parallel_learn_what_they_do_in_turn(tmp_path, corpus):
    transformer, losses = TransformerWordEmbeddings(tiny_transformer(tmp_path / "bert"), fine_tune=False), []
    for workers in (1, 2):
        tagger = small_tagger(transformer, mode="independent")
        settings = TrainingSettings(max_epochs=6, learning_rate=0.02, bfloat16=False)
        losses.append([history.losses[0] for history in train(tagger, corpus, tmp_path, settings, workers)])
        assert score_tagger(tagger, corpus.documents["test"]).strict.f1 > 0.9
    assert losses[0] == pytest.approx(losses[1], rel=1e-2)


def test_two_runs_cannot_share_a_folder(tmp_path, corpus):
    with FileLock(tmp_path / "unfinished-training/lock"), pytest.raises(InputError, match="another training"):
        train(small_tagger(), corpus, tmp_path)


def test_without_a_dev_split_a_large_corpus_holds_out_a_tenth(tmp_path):
    tagger, corpus = small_tagger(), DocumentCorpus({"train": referrals(500, "train")})
    train(tagger, corpus, tmp_path, TrainingSettings(max_epochs=1, batch_size=64))
    assert tagger.model_card["training_parameters"]["data_points"] == 450


def test_a_corpus_without_entities_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no 'ner' entity"):
        train(small_tagger(), DocumentCorpus({"train": [marked("nada")]}), tmp_path)


def claim_bfloat16(monkeypatch, supported):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: supported)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: supported)


@pytest.mark.parametrize("supported", [False, True])
def test_bfloat16_is_used_only_where_the_hardware_has_it(monkeypatch, supported):
    monkeypatch.setattr("flair.device", torch.device("cpu"))
    claim_bfloat16(monkeypatch, supported)
    assert TrainingSettings().completed(100, 0.1).bfloat16 == supported
    assert not TrainingSettings(bfloat16=False).completed(100, 0.1).bfloat16


@pytest.mark.parametrize("head", [None, "mentions", "pointer"])
def test_every_model_learns_in_bfloat16(tmp_path, corpus, dialog_splits, monkeypatch, head):
    if not has_bfloat16():
        # PyTorch's own kernels emulate what oneDNN refuses.
        claim_bfloat16(monkeypatch, True)
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    tagger = small_dialog_tagger(head=head) if head else small_tagger()
    data = DialogCorpus({"train": dialog_splits["dev"]}) if head else corpus
    (history,) = train(tagger, data, tmp_path, TrainingSettings(max_epochs=4, learning_rate=0.01))
    assert tagger.model_card["training_parameters"]["bfloat16"]
    assert history.losses[-1] < 0.8 * history.losses[0]


def test_sgd_halves_its_rate_after_four_stalled_epochs():
    scores = [0.5, 0.4, 0.4, 0.4, 0.4, 0.6]
    factors = [History([], scores[:n]).learning_rate_factor(TrainingSettings.paper(), 0) for n in (4, 5, 6)]
    assert factors == [1, 0.5, 0.5]


def test_the_sampler_yields_each_sentence_once_in_batches_of_like_length():
    lengths = [2, 30] * 8 + [90]
    sampler = LengthSampler(4)
    sampler.set_dataset([Sentence(["a"] * length) for length in lengths])
    order = list(sampler)
    assert sorted(order) == list(range(17))
    assert all(len({lengths[index] for index in order[start : start + 4]}) == 1 for start in range(0, 17, 4))


def test_a_frozen_transformer_is_not_among_the_weights_that_each_epoch_keeps(tmp_path):
    transformer = TransformerWordEmbeddings(tiny_transformer(tmp_path / "bert"), fine_tune=False)
    assert all(name.startswith("branches.") for name in small_tagger(transformer).trainable_weights())
