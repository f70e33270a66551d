"""Load a model for a command, which imports Flair only once its arguments have been found sound."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..runtime.imports import import_flair

if TYPE_CHECKING:
    from ..coding.coder import Coder
    from ..models import ClinerDialogTagger, NestedTagger


def load_tagger(name: str) -> NestedTagger:
    import_flair()
    from ..models import NestedTagger

    return NestedTagger.load(name)


def load_users_coder(
    terminology: Path | None, abbreviations: Path | None, corrections: Path | None, column: str | None
) -> Coder | None:
    """None if the user has no table of their own, which spares importing Polars."""
    if not (terminology or abbreviations or corrections):
        return None
    import_flair()
    from ..coding import term_files

    return term_files.load_coder(terminology, abbreviations, corrections, column)


def load_dialog_tagger(name: str) -> ClinerDialogTagger:
    import_flair()
    from ..models import ClinerDialogTagger

    return ClinerDialogTagger.load(name)
