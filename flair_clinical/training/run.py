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
from flair.data import Corpus

from .. import __version__
from ..formats.output import check_place, replacing
from ..models import ClinicalModel
from ..models.locate import MODEL_FILE
from ..runtime.devices import mixed_precision
from ..runtime.errors import InputError, log
from .fit import Job, fit
from .history import History
from .parallel import fit_in_parallel
from .settings import TrainingSettings

# With fewer sentences or dialogs, a tenth of them is too few to choose the best epoch, and is better trained on.
_MIN_POINTS_FOR_DEV_SPLIT = 500
# At the full rate, a small corpus makes a trained model forget what it knew.
_FINE_TUNING_RATE_FACTOR = 0.1


def train(
    tagger: ClinicalModel[Any],
    corpus: Corpus[Any],
    folder: str | Path,
    settings: TrainingSettings | None = None,
    workers: int = 1,
) -> list[History]:
    """Train to the best dev epoch, write `folder/model.safetensors`, and return a history for each part trained.

    Called again after an interruption, it goes on from the last finished epoch. The test split is never read.
    `workers` processes train the types of an independent-mode tagger side by side.
    """
    if workers < 1:
        raise InputError(f"workers must be at least 1, got {workers}")
    settings = settings or TrainingSettings()
    if Path(folder).is_dir():
        check_place(Path(folder, MODEL_FILE))
    train_points, dev_points = _data_points(corpus, settings.seed)
    if not any(tagger.training_view(point)[1] for point in train_points):
        raise InputError(f"{corpus.name}: the train split has no {tagger.label_type!r} entity of the model's types")
    # Taken before the settings are completed, so that a run can resume on other hardware.
    fingerprint = _fingerprint(tagger, settings, [*train_points, *dev_points])
    rate = tagger.usual_learning_rate * (_FINE_TUNING_RATE_FACTOR if tagger.model_card else 1)
    settings = settings.completed(len(train_points), rate)
    with _unfinished_run(Path(folder), fingerprint) as work:
        log.info("%s: %d to train on, %d to choose the best epoch on", corpus.name, len(train_points), len(dev_points))
        with mixed_precision(bool(settings.bfloat16)):
            tagger.keep_frozen_vectors([*train_points, *dev_points])
        parts = tagger.parts_trained_apart()
        jobs = [
            Job(part, settings, work / f"{number}.safetensors", name)
            for number, (name, part) in enumerate(parts.items())
        ]
        if workers > 1 and len(jobs) > 1:
            outcomes = fit_in_parallel(jobs, train_points, dev_points, workers)
        else:
            outcomes = [fit(job, train_points, dev_points) for job in jobs]
        for job, outcome in zip(jobs, outcomes, strict=True):
            job.tagger.load_state_dict(outcome.best_weights, strict=False)
        histories = [outcome.history for outcome in outcomes]
        tagger.model_card = {
            "flair_clinical_version": __version__,
            "flair_version": flair.__version__,
            "pytorch_version": str(torch.__version__),
            "training_parameters": {**vars(settings), "data_points": len(train_points)},
            "trained_before": bool(tagger.model_card),
            "histories": [vars(history) for history in histories],
        }
        tagger.eval().save(Path(folder, MODEL_FILE))
    for point in (*train_points, *dev_points):
        point.clear_embeddings()
    return histories


def _data_points(corpus: Corpus[Any], seed: int) -> tuple[list[Any], list[Any]]:
    splits: list[Any] = [corpus.train, corpus.dev]
    train_split, dev = ([point for point in split or [] if len(point)] for split in splits)
    if dev:
        return train_split, dev
    if len(train_split) < _MIN_POINTS_FOR_DEV_SPLIT:
        log.info("There is no dev split, so the last epoch is kept.")
        return train_split, []
    log.info("There is no dev split, so a tenth of the train split chooses the best epoch.")
    random.Random(seed).shuffle(train_split)
    return train_split[len(train_split) // 10 :], train_split[: len(train_split) // 10]


def _fingerprint(tagger: ClinicalModel[Any], settings: TrainingSettings, points: list[Any]) -> str:
    shapes = [(name, weight.shape) for name, weight in tagger.state_dict().items()]
    digest = sha256(ascii((settings, tagger.config, shapes)).encode())
    if tagger.model_card:
        # Two trained models may have the same settings and shapes, and differ only in their training history.
        digest.update(ascii(tagger.model_card.get("histories")).encode())
    for point in points:
        digest.update(ascii(tagger.training_view(point)).encode())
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
        try:
            yield work
        except KeyboardInterrupt, SystemExit, OSError:
            if any(work.glob("*.safetensors")):
                log.warning("%s holds the finished epochs; run the same training again to resume", work)
            raise
    shutil.rmtree(work)
