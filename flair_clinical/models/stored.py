"""Saving and loading, for every model of this package."""

from pathlib import Path
from typing import Any, Self

import flair
import torch
from flair.data import DT

from ..runtime.errors import InputError
from .locate import local_model_file, model_file
from .tensor_file import read_tensor_file, stored_kind, write_tensor_file


class StoredClassifier(flair.nn.Classifier[DT]):
    """A Flair classifier whose files hold neither a pickle nor any text that it was trained or scored on."""

    def save(self, model_file: str | Path, checkpoint: bool = False, half_precision: bool = False) -> None:
        """Write one self-contained file. `checkpoint` is there for Flair's trainer, and changes nothing."""
        content = {**self._get_state_dict(), "model_card": _plain(self.model_card)}
        write_tensor_file(Path(model_file), type(self).__name__, content, half_precision)

    @classmethod
    def load(cls, model_path: str | Path) -> Self:  # type: ignore[override]
        """Load a shipped model by name, a model file, a training folder or `hf://owner/name`, onto `flair.device`."""
        path = model_file(model_path)
        kind = stored_kind(path)
        model_class = next((subclass for subclass in cls.__subclasses__() if subclass.__name__ == kind), cls)
        state = read_tensor_file(path, model_class.__name__)
        try:
            # Building the layers draws random weights, which should not move a caller's seeded sequence.
            with torch.random.fork_rng(devices=[]):
                model = model_class._init_model_with_state_dict(state)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{path}: its settings and weights do not make a {cls.__name__}") from error
        model.model_card = state.get("model_card")
        return model.to(flair.device).eval()

    @classmethod
    def _fetch_model(cls, model_name: str | Path) -> str | Path:
        """Tell Flair's `Classifier.load` whether this class can load the file.

        It picks the class that returns something unequal to `model_name`, so a path comes back as a string, and a
        string as a path.
        """
        path = local_model_file(model_name)
        if path is None or stored_kind(path) != cls.__name__:
            return model_name
        return str(path) if isinstance(model_name, Path) else path


def _plain(value: Any) -> Any:
    """A model card with other objects reduced to their class names: the trainer's sampler holds the whole corpus."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items() if key != "base_path"}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, bool | int | float | str) else type(value).__name__
