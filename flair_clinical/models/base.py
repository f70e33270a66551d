"""What our taggers have in common, and what `train` asks of them."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any, ClassVar, Self

import flair
import torch
from flair.data import DT, Label
from flair.training_utils import EmbeddingStorageMode, Result
from more_itertools import sliced
from torch import Tensor
from tqdm.auto import tqdm

from ..embeddings import EmbeddingStack
from ..embeddings.storage import embedding_from_params
from ..evaluation import Counts
from ..runtime.collector import collector_paused
from ..runtime.errors import InputError, Losses
from ..tokenization import Tokenizer
from .flair_scoring import ScoredModel, check_label_type
from .stored import StoredClassifier

# Enough to fill batches of like length, and little enough to keep the tokens in memory.
POINTS_AT_ONCE = 4096


class ClinicalModel(StoredClassifier[DT]):
    config: Any
    data_point_type: ClassVar[type]
    # How many data points `predict` takes the loss of at once.
    loss_batch_size: ClassVar[int]
    # What AdamW gets unless the user says otherwise.
    usual_learning_rate = 4e-3
    # Whether batches of like length save time.
    pads_batches = True

    def __init__(self, tokenizer: Tokenizer | None) -> None:
        super().__init__()
        # Not `tokenizer`, a name that Flair's next trainer overwrites.
        self.text_tokenizer = tokenizer or Tokenizer()
        self._unlearned: Losses | None = Losses()

    @abstractmethod
    def training_view(self, point: DT) -> tuple[object, list[Any]]:
        """What the model reads of a data point, and the gold labels that it can learn from it."""

    @abstractmethod
    def selection_counts(self, points: Sequence[DT]) -> Counts:
        """The counts whose F1 chooses the best epoch."""

    @abstractmethod
    def _label_as_learned(self, point: DT, gold_label_type: str, name: str) -> None:
        """Repeat the gold labels under `name`, in the form that this model predicts."""

    @abstractmethod
    def _label(
        self, points: Sequence[DT], label_name: str, batch_size: int | None, storage: EmbeddingStorageMode
    ) -> None:
        """Put the predictions on some of `predict`'s data points."""

    @abstractmethod
    def divide_scores(self, temperature: float) -> None:
        """Make the model less sure, or with a `temperature` below 1, surer."""

    def predict(
        self,
        sentences: DT | list[DT],
        mini_batch_size: int | None = None,
        return_probabilities_for_all_classes: bool = False,
        verbose: bool = False,
        label_name: str | None = None,
        return_loss: bool = False,
        embedding_storage_mode: EmbeddingStorageMode = "none",
    ) -> tuple[Tensor, int] | None:
        """Label sentences or dialogs with what `tag` finds, in place of any labels that they had under `label_name`."""
        if return_probabilities_for_all_classes:
            raise InputError("this tagger scores the entities that it finds, and has no scores for all classes")
        points = self._checked_points(sentences)
        loss = self._loss_in_parts(points, mini_batch_size or self.loss_batch_size) if return_loss else None
        for chunk in batched(tqdm(points, disable=not verbose), POINTS_AT_ONCE):
            with collector_paused():
                self._label(chunk, label_name or self.label_type, mini_batch_size, embedding_storage_mode)
        return loss

    def evaluate(self, data_points: Any, gold_label_type: str, *arguments: Any, **options: Any) -> Result:
        points, name = list(data_points), f"{gold_label_type} as learned"
        check_label_type(points, gold_label_type, self.label_type)
        for point in points:
            self._label_as_learned(point, gold_label_type, name)
        try:
            scored: Any = ScoredModel(self, self._scored_labels(points, name))
            return flair.nn.Classifier.evaluate(scored, points, name, *arguments, **options)
        finally:
            for point in points:
                point.remove_labels(name)

    def _scored_labels(self, points: Sequence[DT], gold_label_type: str) -> Callable[[DT, Label], bool]:
        """Tells whether a prediction counts in `evaluate`."""
        return lambda point, label: True

    def card_without_scores(self) -> dict[str, Any]:
        """For a model made from this one: a report must not show scores that another model earned."""
        return {key: value for key, value in (self.model_card or {}).items() if key != "evaluation"}

    def parts_trained_apart(self) -> dict[str, Self]:
        """Models, by name, with this one's very layers: to train each of them is to train this one."""
        return {"training": self}

    def keep_frozen_vectors(self, points: Sequence[DT]) -> None:
        """Leave on the data points what every epoch would compute anew."""

    def trainable_weights(self) -> dict[str, Tensor]:
        # Flair leaves `requires_grad` on in frozen embeddings, and a copy of a transformer for each type fills memory.
        stacks = (module for module in self.modules() if isinstance(module, EmbeddingStack))
        frozen = {w for stack in stacks for part in stack.parts if part.static_embeddings for w in part.parameters()}
        return {name: w.detach() for name, w in self.named_parameters() if w.requires_grad and w not in frozen}

    def train(self, mode: bool = True) -> Self:
        # Trainers leave training mode after each epoch, so the first time, the count is of the whole corpus.
        if not mode and self._unlearned:
            self._unlearned.report("training")
            self._unlearned = None
        return super().train(mode)

    def _losses_now(self) -> Losses:
        """Where to count gold labels that cannot be learned; the count is kept only during the first epoch."""
        return self._unlearned if self.training and self._unlearned is not None else Losses()

    @contextmanager
    def _predicting(self) -> Iterator[None]:
        was_training = self.training
        if was_training:
            super().train(False)
        try:
            with torch.inference_mode():
                yield
        finally:
            if was_training:
                super().train(True)

    def _checked_points(self, given: Any) -> list[DT]:
        kind = self.data_point_type
        points: list[Any] = [given] if isinstance(given, kind | str) else list(given)
        if strangers := [type(point).__name__ for point in points if not isinstance(point, kind)]:
            raise TypeError(
                f"predict takes a {kind.__name__} or a list of them, got {strangers[0]}; tag takes plain values"
            )
        return points

    def _loss_in_parts(self, points: list[DT], size: int) -> tuple[Tensor, int]:
        with self._predicting():
            losses, counts = zip(*map(self.forward_loss, [*sliced(points, size)] or [[]]), strict=True)
        return torch.stack(losses).sum(), sum(counts)

    @staticmethod
    def _no_loss() -> tuple[Tensor, int]:
        return torch.zeros((), device=flair.device, requires_grad=True), 0

    @staticmethod
    def _stored_config(state: dict[str, Any]) -> dict[str, Any]:
        # Format version 1 had no such setting, and predicted in float32.
        return {"bfloat16": False, **state["config"]}

    @classmethod
    def _init_model_with_state_dict(cls, state: dict[str, Any], **kwargs: Any) -> Self:
        embeddings = [embedding_from_params(params) for params in state["embeddings"]]
        tokenizer = Tokenizer.from_params(state["tokenizer"])
        return super()._init_model_with_state_dict(state, embeddings=embeddings, tokenizer=tokenizer, **kwargs)
