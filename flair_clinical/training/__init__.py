"""Training on Flair's `ModelTrainer`: batches by length, progress, early stopping and resume."""

from .defaults import new_dialog_tagger, new_tagger
from .run import train
from .sampler import LengthSampler
from .settings import TrainingSettings

__all__ = ["LengthSampler", "TrainingSettings", "new_dialog_tagger", "new_tagger", "train"]
