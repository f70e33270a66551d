"""How a model is trained."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ..runtime.devices import has_bfloat16
from ..runtime.errors import InputError

_SGD_RATE = 0.1


@dataclass(frozen=True)
class TrainingSettings:
    """AdamW warms up and then decays linearly; SGD and Adam halve their rate when the dev score stalls for 4 epochs.

    Training stops after `patience` epochs without a better dev score. Under AdamW, a fine-tuned transformer or language
    model learns at `pretrained_learning_rate`. What is None is chosen by the model, the corpus or the hardware.
    """

    optimizer: str = "adamw"
    learning_rate: float | None = None
    pretrained_learning_rate: float = 3e-5
    weight_decay: float = 0.05
    max_grad_norm: float = 5.0
    batch_size: int | None = None
    max_epochs: int | None = None
    patience: int | None = None
    bfloat16: bool | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        if self.optimizer not in ("adamw", "adam", "sgd"):
            raise InputError(f"optimizer must be 'adamw', 'adam' or 'sgd', got {self.optimizer!r}")
        for name in ("learning_rate", "max_grad_norm", "batch_size", "max_epochs", "patience"):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise InputError(f"{name} must be above 0, got {getattr(self, name)}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed must be from 0 to {2**32 - 1}, got {self.seed}")

    @classmethod
    def paper(cls, **changes: Any) -> TrainingSettings:
        """Table 1 of Báez et al."""
        paper = cls("sgd", learning_rate=_SGD_RATE, weight_decay=0.0, batch_size=16, max_epochs=100, patience=16)
        return replace(paper, **changes)

    @classmethod
    def layered_paper(cls, **changes: Any) -> TrainingSettings:
        """The baseline's column of that table."""
        return replace(cls.paper(optimizer="adam", learning_rate=0.001, max_epochs=20), **changes)

    @classmethod
    def dialog_paper(cls, **changes: Any) -> TrainingSettings:
        """Ren et al. name Adam, weight regularisation and early stopping, and give no figures: these are ours."""
        return replace(cls(weight_decay=0.01, batch_size=2, max_epochs=30, patience=8), **changes)

    def completed(self, points: int, usual_learning_rate: float) -> TrainingSettings:
        """Fill in what is None. A small corpus gets smaller batches and more epochs, to take enough steps."""
        batch_size = self.batch_size or min(max(points // 200, 4), 32)
        max_epochs = self.max_epochs or min(max(math.ceil(2000 * batch_size / points), 20), 100)
        patience = self.patience or max(max_epochs // 2, 5)
        bfloat16 = self.bfloat16 is not False and has_bfloat16()
        rate = self.learning_rate or (_SGD_RATE if self.optimizer == "sgd" else usual_learning_rate)
        return replace(
            self, learning_rate=rate, batch_size=batch_size, max_epochs=max_epochs, patience=patience, bfloat16=bfloat16
        )
