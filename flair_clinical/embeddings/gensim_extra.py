"""gensim is an extra, as it is for Flair: PyPI has no build of it for the Pythons that we run on."""

from types import ModuleType

from ..runtime.errors import InputError


def gensim_models(purpose: str) -> ModuleType:
    try:
        import gensim.models
    except ImportError:
        raise InputError(
            f"{purpose} needs gensim; on Python 3.14, get it with: conda install -c conda-forge gensim"
        ) from None
    return gensim.models
