"""The hooks that `train` adds to Flair's trainer."""

import math
import sys
import time
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import flair
from flair.data import DataPoint
from flair.trainers.plugins import MetricRecord, TrainerPlugin, TrainingInterrupt
from tqdm.auto import tqdm

from ..models.tensor_file import read_tensor_file, write_tensor_file
from ..runtime.errors import InputError
from .history import History
from .settings import TrainingSettings


class EpochKeeper(TrainerPlugin):
    """Seeds, schedules and scores each epoch, keeps the best weights, and writes all that a resumed run needs.

    Flair's trainer cannot resume: it saves no optimizer, and forgets the best score when started at a later epoch.
    """

    def __init__(self, settings: TrainingSettings, dev: Sequence[DataPoint], checkpoint: Path) -> None:
        super().__init__()
        self.settings, self.dev, self.checkpoint = settings, dev, checkpoint
        self._resumed = read_tensor_file(checkpoint, "checkpoint") if checkpoint.exists() else {}
        self.history = History(**self._resumed.get("history", {}))
        self.best_weights = self._resumed.get("best_weights", {})

    @TrainerPlugin.hook
    def after_setup(self, **_: Any) -> None:
        self._full_rates = [group["lr"] for group in self.trainer.optimizer.param_groups]
        if self._resumed:
            self.model.load_state_dict(self._resumed["weights"], strict=False)
            self.trainer.optimizer.load_state_dict(self._resumed["optimizer"])
            self._resumed = {}

    @TrainerPlugin.hook
    def before_training_epoch(self, epoch: int, **_: Any) -> None:
        # An epoch's random draws depend on its number alone, so a resumed run makes the same ones.
        flair.set_seed((self.settings.seed * 100_003 + epoch) % 2**32)

    @TrainerPlugin.hook
    def before_training_batch(self, epoch: int, batch_no: int, total_number_of_batches: int, **_: Any) -> None:
        progress = (epoch - 1 + (batch_no + 0.5) / total_number_of_batches) / (self.settings.max_epochs or 1)
        factor = self.history.learning_rate_factor(self.settings, progress)
        for group, rate in zip(self.trainer.optimizer.param_groups, self._full_rates, strict=True):
            group["lr"] = rate * factor

    @TrainerPlugin.hook
    def metric_recorded(self, record: MetricRecord) -> None:
        if record.name == ("train", "loss"):
            if not math.isfinite(record.value):
                raise InputError("training diverged: the loss is not a number; try a lower learning rate")
            self.history.losses.append(float(record.value))

    @TrainerPlugin.hook
    def after_evaluation(self, epoch: int, **_: Any) -> None:
        self.history.dev_scores.append(self.model.selection_counts(self.dev).f1)
        weights = self.model.trainable_weights()
        if self.history.best_epoch == epoch:
            self.best_weights = deepcopy(weights)
        state = {"history": vars(self.history), "best_weights": self.best_weights}
        if not self.history.is_finished(self.settings):
            state |= {"weights": weights, "optimizer": self.trainer.optimizer.state_dict()}
        write_tensor_file(self.checkpoint, "checkpoint", state)


class Stopper(TrainerPlugin):
    """Ends a run that has stopped improving, and lets Ctrl-C through, which Flair's trainer takes for a normal end."""

    def __init__(self, keeper: EpochKeeper) -> None:
        super().__init__()
        self.keeper = keeper

    @TrainerPlugin.hook
    def after_evaluation(self, **_: Any) -> None:
        if self.keeper.history.is_finished(self.keeper.settings):
            raise TrainingInterrupt("finished")

    @TrainerPlugin.hook
    def training_interrupt(self, **_: Any) -> None:
        if isinstance(interrupt := sys.exc_info()[1], KeyboardInterrupt):
            raise interrupt


class Progress(TrainerPlugin):
    """A line for each epoch on standard error, with the time left, and on a terminal a bar for the whole run."""

    def __init__(self, keeper: EpochKeeper, title: str, show_bar: bool) -> None:
        super().__init__()
        self.keeper, self.title, self.show_bar = keeper, title, show_bar

    @TrainerPlugin.hook
    def after_setup(self, dataset_size: int, mini_batch_size: int, max_epochs: int, epoch: int, **_: Any) -> None:
        steps = math.ceil(dataset_size / mini_batch_size)
        self._bar = tqdm(
            desc=self.title,
            total=steps * max_epochs,
            initial=steps * epoch,
            unit="batch",
            leave=False,
            smoothing=0,
            disable=None if self.show_bar else True,
        )
        self._started, self._first_epoch, self._last_epoch = time.monotonic(), epoch, max_epochs
        if epoch:
            tqdm.write(f"{self.title}: resuming after epoch {epoch}", file=sys.stderr)

    @TrainerPlugin.hook
    def after_training_batch(self, **_: Any) -> None:
        self._bar.update()

    @TrainerPlugin.hook
    def after_evaluation(self, epoch: int, **_: Any) -> None:
        history = self.keeper.history
        left = (time.monotonic() - self._started) / (epoch - self._first_epoch) * (self._last_epoch - epoch)
        line = f"{self.title}: epoch {epoch}/{self._last_epoch}, loss {history.losses[-1]:.4f}"
        if self.keeper.dev:
            line += f", dev F1 {100 * history.dev_scores[-1]:.2f} (best: epoch {history.best_epoch})"
        tqdm.write(f"{line}, at most {tqdm.format_interval(left)} left", file=sys.stderr)

    @TrainerPlugin.hook("_training_finally")
    def close(self, **_: Any) -> None:
        self._bar.close()
