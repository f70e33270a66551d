"""A whole training run: from a tagger and a corpus to a model file."""

import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import flair
import torch
from filelock import FileLock, Timeout
from flair.data import Corpus, Sentence

from .. import __version__
from ..errors import InputError, log
from ..formats.files import replacing
from ..models import MultiSingleEntityTagger
from ..models.locate import MODEL_FILE
from .fit import Job, fit
from .history import History
from .parallel import fit_in_parallel
from .settings import TrainingSettings

# A tenth of fewer sentences says too little about which epoch is best to be worth their loss to training.
_FEWEST_SENTENCES_TO_HOLD_OUT = 500


def train(
    tagger: MultiSingleEntityTagger,
    corpus: Corpus[Sentence],
    folder: str | Path,
    settings: TrainingSettings | None = None,
    workers: int = 1,
) -> list[History]:
    """Train each branch to its own best dev epoch, write `folder/model.safetensors`, and return their histories.

    Called again after an interruption, it goes on from the last finished epoch. The test split is never read.
    `workers` processes train the types of an independent-mode tagger side by side.
    """
    if workers < 1:
        raise InputError(f"workers must be at least 1, got {workers}")
    settings = settings or TrainingSettings()
    train_sentences, dev_sentences = _sentences(corpus, settings.seed)
    if not any(span.type in tagger.entity_types for item in train_sentences for span in tagger.gold_spans(item)):
        raise InputError(f"{corpus.name}: the train split has no {tagger.label_type!r} entity of the model's types")
    # Taken before the settings are completed, so that a run can resume on other hardware.
    fingerprint = _fingerprint(tagger, settings, [*train_sentences, *dev_sentences])
    settings = settings.completed(len(train_sentences))
    with _unfinished_run(Path(folder), fingerprint) as work:
        parts = tagger.single_branch_taggers()
        jobs = [
            Job(part, settings, work / f"{number}.safetensors", part.entity_types[0] if len(parts) > 1 else "training")
            for number, part in enumerate(parts)
        ]
        if workers > 1 and len(jobs) > 1:
            outcomes = fit_in_parallel(jobs, train_sentences, dev_sentences, workers)
        else:
            outcomes = [fit(job, train_sentences, dev_sentences) for job in jobs]
        for part, outcome in zip(parts, outcomes, strict=True):
            part.branches.load_state_dict(outcome.best_weights)
        histories = [outcome.history for outcome in outcomes]
        tagger.model_card = {
            "flair_clinical_version": __version__,
            "flair_version": flair.__version__,
            "pytorch_version": str(torch.__version__),
            "training_parameters": {**vars(settings), "sentences": len(train_sentences)},
            "histories": [vars(history) for history in histories],
        }
        tagger.eval().save(Path(folder, MODEL_FILE))
    for sentence in (*train_sentences, *dev_sentences):
        sentence.clear_embeddings()
    return histories


def _sentences(corpus: Corpus[Sentence], seed: int) -> tuple[list[Sentence], list[Sentence]]:
    splits: list[Any] = [corpus.train, corpus.dev]
    train_split, dev = ([sentence for sentence in split or [] if len(sentence)] for split in splits)
    if dev:
        return train_split, dev
    if len(train_split) < _FEWEST_SENTENCES_TO_HOLD_OUT:
        log.info("There is no dev split, so the last epoch is kept.")
        return train_split, []
    log.info("There is no dev split, so a tenth of the train split chooses the best epoch.")
    random.Random(seed).shuffle(train_split)
    return train_split[len(train_split) // 10 :], train_split[: len(train_split) // 10]


def _fingerprint(tagger: MultiSingleEntityTagger, settings: TrainingSettings, sentences: list[Sentence]) -> str:
    shapes = [(name, weight.shape) for name, weight in tagger.state_dict().items()]
    digest = sha256(ascii((settings, tagger.config, tagger.entity_types, shapes)).encode())
    for sentence in sentences:
        digest.update(ascii(([token.text for token in sentence], tagger.gold_spans(sentence))).encode())
    return digest.hexdigest()


@contextmanager
def _unfinished_run(folder: Path, fingerprint: str) -> Iterator[Path]:
    """The folder for this run's checkpoints, which outlives the run only if that fails."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file; name a folder for the model")
    work = folder / "unfinished-training"
    work.mkdir(parents=True, exist_ok=True)
    stamp = work / "fingerprint"
    try:
        lock = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another training is writing here; name another folder") from None
    with lock:
        if any(work.glob("*.safetensors")) and not (stamp.exists() and stamp.read_text() == fingerprint):
            raise InputError(
                f"{work}: holds a run with other data or settings; repeat those to resume it, "
                "or delete that folder to start anew"
            )
        with replacing(stamp) as draft:
            draft.write_text(fingerprint)
        yield work
    shutil.rmtree(work)
