"""From a corpus and a user's options to a trained model: what the command `train` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..datasets import DialogCorpus, DocumentCorpus
from ..formats.files import is_within
from ..models import ClinerDialogTagger, DialogConfig, NestedTagger, TaggerConfig
from ..models.locate import MODEL_FILE, local_model_file
from ..records import Document
from ..records.conversation import Conversation
from ..runtime.errors import InputError
from ..tokenization import Tokenizer
from .continuation import continue_training
from .defaults import new_dialog_tagger, new_tagger
from .run import train
from .settings import TrainingSettings
from .statuses import train_statuses


@dataclass(frozen=True)
class Plan:
    """Go on from `model`, or make a new one. `shape` and `schedule` change our config and settings, or the paper's."""

    folder: Path
    model: str | None
    vectors: Sequence[str]
    language_models: Sequence[str]
    transformer: str | None
    freeze: bool
    tokenizer: str
    paper: bool
    shape: Mapping[str, Any]
    schedule: Mapping[str, Any]
    workers: int

    def __post_init__(self) -> None:
        if self.model and (start := local_model_file(self.model)) and is_within(self.model_file, start):
            raise InputError(f"{self.folder}: holds the model to go on from; name another folder")

    @property
    def model_file(self) -> Path:
        return self.folder / MODEL_FILE

    def train_on_dialogs(self, splits: Mapping[str, Sequence[Conversation]], name: str) -> None:
        settings = (TrainingSettings.dialog_paper if self.paper else TrainingSettings)(**self.schedule)
        config = (DialogConfig.paper if self.paper else DialogConfig)(**self.shape)
        corpus = DialogCorpus(splits, name=name)
        if self.model:
            continue_training(ClinerDialogTagger.load(self.model), corpus, self.folder, settings, self.workers)
        else:
            tagger = new_dialog_tagger(corpus, config, *self._embeddings, Tokenizer(self.tokenizer), settings.seed)
            train(tagger, corpus, self.folder, settings, self.workers)

    def train_on_texts(
        self,
        splits: Mapping[str, Sequence[Document]],
        name: str,
        parents: Mapping[str, str],
        statuses: Mapping[str, str] | None,
    ) -> None:
        """With `statuses`, the meanings of attributes, only the status model of `model` is trained."""
        is_layered = self.shape.get("mode") == "layered"
        paper_settings = TrainingSettings.layered_paper if is_layered else TrainingSettings.paper
        settings = (paper_settings if self.paper else TrainingSettings)(**self.schedule)
        config = (TaggerConfig.paper if self.paper else TaggerConfig)(**self.shape)
        start = NestedTagger.load(self.model) if self.model else None
        seen = {split: documents for split, documents in splits.items() if split != "test"}
        corpus = DocumentCorpus(seen, start.text_tokenizer if start else Tokenizer(self.tokenizer), parents, name=name)
        if not start:
            tagger = new_tagger(corpus, config, *self._embeddings, settings.seed, self.freeze)
            train(tagger, corpus, self.folder, settings, self.workers)
        elif statuses is None:
            continue_training(start, corpus, self.folder, settings, self.workers)
        else:
            train_statuses(start, corpus, self.folder, statuses, settings)

    @property
    def _embeddings(self) -> tuple[Sequence[str], Sequence[str], str | None]:
        return self.vectors, self.language_models, self.transformer
