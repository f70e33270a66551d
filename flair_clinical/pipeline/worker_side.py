"""What runs in a worker process. Importing this must not import Flair, which `adopt` does the quick way."""

import pickle
from collections.abc import Callable
from typing import Any

from ..runtime.imports import import_flair

_model: Any


def adopt(pickled_model: bytes) -> None:
    global _model
    import_flair()
    _model = pickle.loads(pickled_model)


def run_in_worker(work: Callable[[Any, list[Any]], list[Any]], records: list[Any]) -> list[Any]:
    return work(_model, records)
