"""One run of Flair's trainer, over a model or a part of one that is trained apart."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from flair.data import Corpus
from flair.datasets import FlairDatapointDataset
from flair.trainers import ModelTrainer

from ..embeddings import EmbeddingStack
from ..models import ClinicalModel
from ..runtime.devices import repeatable
from .history import History
from .plugins import EpochKeeper, Progress, Stopper
from .sampler import LengthSampler
from .settings import TrainingSettings


class Job(NamedTuple):
    """One model to train, or one independent part of it, with completed settings and the path of its checkpoint."""

    tagger: ClinicalModel[Any]
    settings: TrainingSettings
    checkpoint: Path
    title: str


class Outcome(NamedTuple):
    history: History
    best_weights: dict[str, torch.Tensor]


def fit(job: Job, train: list[Any], dev: list[Any], show_bar: bool = True) -> Outcome:
    tagger, settings = job.tagger, job.settings
    assert settings.batch_size and settings.max_epochs
    keeper = EpochKeeper(settings, dev, job.checkpoint)
    if not keeper.history.is_finished(settings):
        trainer = ModelTrainer(tagger, Corpus(FlairDatapointDataset(train), sample_missing_splits=False))
        optimizer: Any = lambda **_: _optimizer(tagger, settings)  # noqa: E731
        with _quiet_flair(), _bfloat16_on_cuda(), repeatable(), _same_card(tagger):
            trainer.train_custom(
                job.checkpoint.parent,
                optimizer=optimizer,
                mini_batch_size=settings.batch_size,
                sampler=LengthSampler(settings.batch_size) if tagger.pads_batches else None,
                epoch=keeper.history.epochs,
                max_epochs=settings.max_epochs,
                max_grad_norm=settings.max_grad_norm,
                use_amp=bool(settings.bfloat16),
                embeddings_storage_mode="cpu",
                use_final_model_for_eval=True,
                save_final_model=False,
                create_file_logs=False,
                create_loss_file=False,
                plugins=[keeper, Progress(keeper, job.title, show_bar), Stopper(keeper)],
            )
    return Outcome(keeper.history, keeper.best_weights)


def _optimizer(tagger: ClinicalModel[Any], settings: TrainingSettings) -> torch.optim.Optimizer:
    assert settings.learning_rate
    weights = [weight for weight in tagger.parameters() if weight.requires_grad]
    if settings.optimizer == "sgd":
        return torch.optim.SGD(weights, settings.learning_rate, weight_decay=settings.weight_decay)
    stacks = [module for module in tagger.modules() if isinstance(module, EmbeddingStack)]
    pretrained = {weight for stack in stacks for part in stack.contextual_parts for weight in part.parameters()}
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in weights if weight not in pretrained]},
        {"params": [weight for weight in weights if weight in pretrained], "lr": settings.pretrained_learning_rate},
    ]
    kind = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return kind(groups, settings.learning_rate, weight_decay=settings.weight_decay, fused=True)


@contextmanager
def _same_card(tagger: ClinicalModel[Any]) -> Iterator[None]:
    """Restore the model card. Flair's trainer writes one as it starts, so an interrupted model would look trained."""
    card = tagger.model_card
    try:
        yield
    finally:
        tagger.model_card = card


@contextmanager
def _quiet_flair() -> Iterator[None]:
    """Flair's trainer logs pages to standard output, where results belong."""
    logger = logging.getLogger("flair")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "`torch.cuda.amp.GradScaler", FutureWarning)
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def _bfloat16_on_cuda() -> Iterator[None]:
    """Flair's mixed precision takes PyTorch's default for the device, which on CUDA is float16."""
    default = torch.get_autocast_dtype("cuda")
    torch.set_autocast_dtype("cuda", torch.bfloat16)
    try:
        yield
    finally:
        torch.set_autocast_dtype("cuda", default)
