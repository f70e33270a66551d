"""Clinical free text to structured data, as a Flair plugin.

The public names are imported on first use, because importing Flair takes seconds and corpus work does not need it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .conversations import Conversation, Turn
    from .datasets import (
        BratCorpus,
        CmddCorpus,
        Dialog,
        DialogCorpus,
        DocumentCorpus,
        MdcfnpcCorpus,
        MieCorpus,
        NestedConllCorpus,
        WaitingListCorpus,
    )
    from .display import view
    from .embeddings import CharacterBiLSTMEmbeddings, HashedSubwordEmbeddings, WordShapeEmbeddings, WordVectors
    from .errors import InputError
    from .evaluation import (
        analyze_errors,
        bootstrap_intervals,
        compare_predictions,
        corpus_statistics,
        disputed_entities,
        inconsistent_labels,
        measure_agreement,
        score_details,
        score_dialogs,
        score_entities,
        score_nesting,
    )
    from .formats import read_dialogs, read_documents, read_splits, write_dialogs, write_documents
    from .models import (
        ClinerDialogTagger,
        DialogConfig,
        Ensemble,
        LayeredTagger,
        MultiSingleEntityTagger,
        NestedTagger,
        TaggerConfig,
    )
    from .pipeline import report, score_dialog_tagger, score_tagger, tag_spark, tag_table
    from .records import Document, Entity, Relation
    from .scheme import Rule, Scheme
    from .tokenization import Tokenizer
    from .training import (
        TrainingSettings,
        continue_training,
        distill,
        distill_dialogs,
        new_dialog_tagger,
        new_tagger,
        train,
    )

__version__ = "0.1.0"

__all__ = [
    "BratCorpus",
    "CharacterBiLSTMEmbeddings",
    "ClinerDialogTagger",
    "CmddCorpus",
    "Conversation",
    "Dialog",
    "DialogConfig",
    "DialogCorpus",
    "Document",
    "DocumentCorpus",
    "Ensemble",
    "Entity",
    "HashedSubwordEmbeddings",
    "InputError",
    "LayeredTagger",
    "MdcfnpcCorpus",
    "MieCorpus",
    "MultiSingleEntityTagger",
    "NestedConllCorpus",
    "NestedTagger",
    "Relation",
    "Rule",
    "Scheme",
    "TaggerConfig",
    "Tokenizer",
    "TrainingSettings",
    "Turn",
    "WaitingListCorpus",
    "WordShapeEmbeddings",
    "WordVectors",
    "analyze_errors",
    "bootstrap_intervals",
    "compare_predictions",
    "continue_training",
    "corpus_statistics",
    "disputed_entities",
    "distill",
    "distill_dialogs",
    "inconsistent_labels",
    "measure_agreement",
    "new_dialog_tagger",
    "new_tagger",
    "read_dialogs",
    "read_documents",
    "read_splits",
    "report",
    "score_details",
    "score_dialog_tagger",
    "score_dialogs",
    "score_entities",
    "score_nesting",
    "score_tagger",
    "tag_spark",
    "tag_table",
    "train",
    "view",
    "write_dialogs",
    "write_documents",
]

# Cheapest first: a name costs only the modules up to its own.
_MODULES = (
    "errors",
    "records",
    "scheme",
    "conversations",
    "tokenization",
    "formats",
    "evaluation",
    "display",
    "embeddings",
    "datasets",
    "models",
    "pipeline",
    "training",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f".{module}", __name__) for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
