import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from flair_clinical import write_documents
from tests.samples import referrals, small_tagger

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
