"""A quick start for processes that are ours alone: commands and their workers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from .collector import lasting_objects

# By importer, what it imports at once and tagging never uses. No import of these is made for its side effects.
_DEFERRED = {
    "flair": (
        *("bioc", "boto3", "botocore", "conllu", "ftfy", "gdown", "huggingface_hub", "lxml", "matplotlib", "requests"),
        *("scipy", "sklearn", "transformer_smaller_training_vocab", "transformers"),
    ),
    "spacy": ("requests", "spacy.cli"),
}


def import_flair() -> None:
    """Import Flair and spaCy. Flair logs for ever to whatever is standard output when it is imported."""
    if "flair" not in sys.modules:
        with lasting_objects(), redirect_stdout(sys.stderr), _deferring_unused_imports():
            import flair  # noqa: F401
            import spacy  # noqa: F401


@contextmanager
def _deferring_unused_imports() -> Iterator[None]:
    if sys.version_info >= (3, 15):
        mode, earlier_filter = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
        sys.set_lazy_imports_filter(_is_deferred)
        sys.set_lazy_imports("all")
        try:
            yield
        finally:
            sys.set_lazy_imports(mode)
            sys.set_lazy_imports_filter(earlier_filter)
    else:
        yield


def _is_deferred(importer: str | None, module: str, _: object) -> bool:
    names = _DEFERRED.get((importer or "").partition(".")[0], ())
    return any(module == name or module.startswith(f"{name}.") for name in names)
