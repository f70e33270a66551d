"""Training on Flair's `ModelTrainer`: batches by length, progress, early stopping, resume and distillation."""

from .calibration import calibrate
from .continuation import continue_training
from .defaults import new_dialog_tagger, new_tagger
from .dialog_distillation import distill_dialogs
from .distillation import distill
from .run import train
from .sampler import LengthSampler
from .settings import TrainingSettings
from .statuses import train_statuses

__all__ = [
    "LengthSampler",
    "TrainingSettings",
    "calibrate",
    "continue_training",
    "distill",
    "distill_dialogs",
    "new_dialog_tagger",
    "new_tagger",
    "train",
    "train_statuses",
]
