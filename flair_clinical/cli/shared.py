"""What several commands have in common. Flair is imported only once the arguments have been found sound."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..models import MultiSingleEntityTagger

DEFAULT_MODEL = "es-referrals"
CORPUS_HELP = "A BRAT folder, or a CoNLL or JSON Lines file or folder."

ModelOption = Annotated[
    str, typer.Option("--model", "-m", help="A shipped name, a model file, a training folder or a Hugging Face id.")
]
TokenizerOption = Annotated[str, typer.Option(help="A spaCy language code or pipeline, to cut raw text into tokens.")]


def import_flair() -> None:
    """Flair logs for ever to whatever is standard output when it is imported."""
    with redirect_stdout(sys.stderr):
        import flair  # noqa: F401


def load_tagger(name: str) -> "MultiSingleEntityTagger":
    import_flair()
    from ..models import MultiSingleEntityTagger

    return MultiSingleEntityTagger.load(name)
