"""The settings that shape a tagger of nested entities."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from ...records.scheme import Scheme
from ...records.statuses import STATUS_ATTRIBUTES, Status
from ...runtime.errors import InputError


class TaggerMode(StrEnum):
    SHARED = "shared"  # one encoder under a CRF for each type
    INDEPENDENT = "independent"  # the paper's: embeddings, an encoder and a CRF for each type
    LAYERED = "layered"  # `LayeredTagger`'s
    SPANS = "spans"  # `SpanTagger`'s


@dataclass(frozen=True)
class TaggerConfig:
    """`word_dropout` hides a token from one embedding at a time, and `recase` is the share of training sentences that
    are read in capitals or in small letters. `parent_types` folds gold types, in training and in scoring. With a
    `threshold`, the entities are those that score at least that, and without one, those of the best tag sequences.
    `scheme` has the subtypes, attributes and relations to find. Prediction is in `bfloat16` if the hardware has it,
    and on an x86 processor the BiLSTM runs in `int8`. Without `bfloat16`, everything is in float32.

    With `layers=0` there is no BiLSTM, which suits a fine-tuned transformer. With `normalize`, a transformer reads
    capitals as small letters, and the vectors of transformers and language models are scaled to suit the BiLSTM.

    `statuses` and `codes` switch those on. One of the tagger's own attributes decides the status if it is a key of
    `status_attributes`. The shipped status model and coder are asked only if the tagger reads `spanish` and has a
    Spanish tokenizer.
    """

    mode: str = "shared"
    hidden_size: int = 192
    layers: int = 2
    bioes: bool = True
    dropout: float = 0.3
    word_dropout: float = 0.1
    recase: float = 0.2
    threshold: float = 0.0
    label_type: str = "ner"
    parent_types: Mapping[str, str] = field(default_factory=dict)
    scheme: Scheme = field(default_factory=Scheme)
    bfloat16: bool = True
    int8: bool = True
    statuses: bool = True
    status_attributes: Mapping[str, str] = field(default_factory=lambda: dict(STATUS_ATTRIBUTES))
    codes: bool = True
    spanish: bool = True
    normalize: bool = True

    def __post_init__(self) -> None:
        if self.mode not in list(TaggerMode):
            raise InputError(f"mode must be 'shared', 'independent', 'layered' or 'spans', got {self.mode!r}")
        if unknown := sorted(set(self.status_attributes.values()) - set(Status)):
            raise InputError(f"a status is one of {', '.join(Status)}, got {unknown[0]!r}")
        for name, least in (("hidden_size", 1), ("layers", 0)):
            if getattr(self, name) < least:
                raise InputError(f"{name} must be at least {least}, got {getattr(self, name)}")
        for name in ("dropout", "word_dropout", "recase", "threshold"):
            if not 0 <= getattr(self, name) < 1:
                raise InputError(f"{name} must be at least 0 and below 1, got {getattr(self, name)}")

    @classmethod
    def paper(cls, **changes: Any) -> TaggerConfig:
        """Table 1 of Báez et al."""
        paper = cls("independent", hidden_size=128, layers=3, bioes=False, dropout=0.3, word_dropout=0.0, recase=0.0)
        return replace(paper, **changes)
