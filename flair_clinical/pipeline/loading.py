"""Load a model for a command, which imports Flair only once its arguments have been found sound."""

from typing import TYPE_CHECKING

from ..runtime.imports import import_flair

if TYPE_CHECKING:
    from ..models import ClinerDialogTagger, NestedTagger


def load_tagger(name: str) -> NestedTagger:
    import_flair()
    from ..models import NestedTagger

    return NestedTagger.load(name)


def load_dialog_tagger(name: str) -> ClinerDialogTagger:
    import_flair()
    from ..models import ClinerDialogTagger

    return ClinerDialogTagger.load(name)
