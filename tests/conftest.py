import os
import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from flair_clinical import write_dialogs, write_documents
from tests.dialog_samples import dialogs, small_dialog_tagger
from tests.samples import referrals, small_tagger

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("gensim") and not find_spec("gensim"):
            item.add_marker(pytest.mark.skip(reason=f"{item.name} needs gensim"))


@pytest.fixture(scope="session")
def waiting_list():
    if "FLAIR_CLINICAL_DATA" not in os.environ:
        pytest.skip("FLAIR_CLINICAL_DATA does not name a folder with the real corpora")
    return Path(os.environ["FLAIR_CLINICAL_DATA"], "waiting-list")


@pytest.fixture(scope="session")
def splits():
    return {"train": referrals(80, "train"), "dev": referrals(20, "dev"), "test": referrals(20, "test")}


@pytest.fixture(scope="session")
def brat_folder(splits, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus") / "brat"
    write_documents([document for documents in splits.values() for document in documents], folder)
    return folder


@pytest.fixture
def corpus(splits):
    from flair_clinical import DocumentCorpus

    return DocumentCorpus(splits)


@pytest.fixture(scope="session")
def model_folder(splits, tmp_path_factory):
    from flair_clinical import DocumentCorpus, TrainingSettings, train

    folder = tmp_path_factory.mktemp("model")
    train(small_tagger(), DocumentCorpus(splits), folder, TrainingSettings(max_epochs=12, learning_rate=0.02))
    return folder


@pytest.fixture(scope="session")
def tagger(model_folder):
    from flair_clinical import MultiSingleEntityTagger

    return MultiSingleEntityTagger.load(model_folder)


@pytest.fixture
def run(capsys):
    """Run the command line in this process, and return its exit status, standard output and standard error."""
    from flair_clinical.cli import main

    def run_command(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code, out, err)

    return run_command


@pytest.fixture(scope="session")
def dialog_data(waiting_list):
    return waiting_list.parent / "dialogs"


@pytest.fixture(scope="session")
def dialog_splits():
    return {"train": dialogs(120, "train"), "dev": dialogs(20, "dev"), "test": dialogs(20, "test")}


@pytest.fixture(scope="session")
def dialog_file(dialog_splits, tmp_path_factory):
    path = tmp_path_factory.mktemp("dialogs") / "dialogs.jsonl"
    write_dialogs([conversation for conversations in dialog_splits.values() for conversation in conversations], path)
    return path


@pytest.fixture(scope="session", params=["mentions", "pointer"])
def dialog_model_folder(request, dialog_splits, tmp_path_factory):
    from flair_clinical import DialogCorpus, TrainingSettings, train

    folder, is_paper = tmp_path_factory.getbasetemp() / f"dialog-model-{request.param}", request.param == "pointer"
    # pytest drops this fixture whenever its parameter changes, which is in every file.
    if (folder / "model.safetensors").exists():
        return folder
    epochs, rate = (20, 0.02) if is_paper else (8, 0.004)
    settings = TrainingSettings(max_epochs=epochs, learning_rate=rate, bfloat16=False)
    train(small_dialog_tagger(head=request.param, memory=is_paper), DialogCorpus(dialog_splits), folder, settings)
    return folder


@pytest.fixture(scope="session")
def dialog_tagger(dialog_model_folder):
    from flair_clinical import ClinerDialogTagger

    return ClinerDialogTagger.load(dialog_model_folder)


@pytest.fixture
def script(monkeypatch):
    def load(name):
        monkeypatch.syspath_prepend((ROOT / name).parent)
        return runpy.run_path(str(ROOT / name))

    return load
