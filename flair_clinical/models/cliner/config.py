"""The settings that shape a `ClinerDialogTagger`."""

from dataclasses import dataclass, replace
from typing import Any

from ...runtime.errors import InputError

_CHOICES = {"head": ("mentions", "pointer", "windows"), "encoder": ("convolutions", "lstm", "linear")}


@dataclass(frozen=True)
class DialogConfig:
    """`head` is `pointer` for the paper's MIE head and pointer, `windows` for its MIE head alone, or `mentions`, which
    finds spans first and then gives each its own item and state, keeping those that score at least `threshold`.

    `encoder` is `convolutions`, an `lstm` whose two directions together are `hidden_size` wide, or one `linear` layer,
    as over a transformer. `memory`, `following_windows` and `label_in_pointer` are the switches of the paper's Table 4;
    `own_share` is its λ. `sampled_labels` trains the MIE head on that many of a batch's absent labels, weighted to
    stand for all. In prediction, the encoder runs in `bfloat16` if the hardware has it.

    Without `within_windows`, the convolutions and the `mentions` head read across the whole dialog. `as_printed` undoes
    our repairs to the paper's layers: a token recalls itself too, one output row scores all three states, each
    state must pass a half alone, and the pointer learns from gold labels only.
    """

    head: str = "mentions"
    encoder: str = "convolutions"
    hidden_size: int = 128
    layers: int = 4
    dropout: float = 0.15
    word_dropout: float = 0.05
    threshold: float = 0.25
    memory: bool = True
    own_share: float = 0.7
    following_windows: bool = True
    label_in_pointer: bool = True
    sampled_labels: int | None = None
    bfloat16: bool = True
    within_windows: bool = True
    as_printed: bool = False

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, got {getattr(self, name)!r}")
        if self.hidden_size < 8 or self.hidden_size % 8:
            raise InputError(f"hidden_size must be a multiple of 8, got {self.hidden_size}")
        if self.layers < 1 or (self.sampled_labels is not None and self.sampled_labels < 1):
            raise InputError(
                f"expected layers and sampled_labels of 1 or more, got {self.layers}, {self.sampled_labels}"
            )
        for name in ("dropout", "word_dropout", "threshold", "own_share"):
            if not 0 <= getattr(self, name) < 1:
                raise InputError(f"{name} must be at least 0 and below 1, got {getattr(self, name)}")

    @classmethod
    def paper(cls, **changes: Any) -> DialogConfig:
        """CLINER-LSTM, or over a transformer CLINER-BERT. The paper gives neither λ nor its dropout."""
        paper = cls("pointer", "lstm", hidden_size=400, layers=1, dropout=0.2, word_dropout=0.0)
        return replace(paper, **changes)
