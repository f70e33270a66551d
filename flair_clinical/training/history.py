"""What a run has scored so far, and the decisions that follow from it alone, which makes them resumable."""

from dataclasses import dataclass, field

from .settings import TrainingSettings

_WARM_UP = 0.05
_STALLED_EPOCHS = 4


@dataclass
class History:
    """The loss for each token, and the strict dev F1, of each finished epoch. Without dev sentences, F1 is 0."""

    losses: list[float] = field(default_factory=list)
    dev_scores: list[float] = field(default_factory=list)

    @property
    def epochs(self) -> int:
        return len(self.dev_scores)

    @property
    def best_epoch(self) -> int:
        """Of equal scores the latest wins, so that a model that finds nothing yet is not stopped."""
        return max(range(1, self.epochs + 1), key=lambda epoch: (self.dev_scores[epoch - 1], epoch), default=0)

    def is_finished(self, settings: TrainingSettings) -> bool:
        return self.epochs == settings.max_epochs or self.epochs - self.best_epoch == settings.patience

    def learning_rate_factor(self, settings: TrainingSettings, progress: float) -> float:
        """`progress` runs from 0 to 1 over `max_epochs`."""
        if settings.optimizer == "adamw":
            return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        factor, best, stalled = 1.0, 0.0, 0
        for score in self.dev_scores:
            best, stalled = max(best, score), 0 if score >= best else stalled + 1
            if stalled == _STALLED_EPOCHS:
                factor, stalled = factor / 2, 0
        return factor
