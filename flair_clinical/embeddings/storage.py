"""Embeddings to the parameters that rebuild them, and back."""

from typing import Any

from flair.embeddings import FlairEmbeddings
from flair.embeddings.base import EMBEDDING_CLASSES, load_embeddings

from ..runtime.errors import InputError


def embedding_params(embeddings: Any) -> dict[str, Any]:
    kind = type(embeddings)
    if EMBEDDING_CLASSES.get(getattr(kind, "embeddings_name", "")) is not kind:
        # Flair would save a subclass, and then load it as its parent.
        raise TypeError(f"{kind.__name__} cannot be saved: decorate it with flair's @register_embeddings")
    params = embeddings.save_embeddings(use_state_dict=False)
    if kind is FlairEmbeddings:
        # Flair forgets these two.
        params["with_whitespace"] = embeddings.with_whitespace
        params["model_params"]["recurrent_type"] = embeddings.lm.recurrent_type
    return params


def embedding_from_params(params: dict[str, Any]) -> Any:
    if params["__cls__"] not in EMBEDDING_CLASSES:
        raise InputError(f"it uses {params['__cls__']}; import the module that defines those embeddings first")
    return load_embeddings(dict(params))
