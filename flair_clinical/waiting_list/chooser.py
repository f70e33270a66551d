"""Choose a referral's principal diagnosis among its possible reasons."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from math import exp, log
from zlib import crc32

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ..coding.catalogue import FOLDER, category_of, is_unspecified
from ..coding.coder import Source
from ..records.statuses import DISEASE
from .reasons import WHOLE_TEXT, Reason

_ROWS, _SIZE, _EVIDENCE = 8191, 24, 6
# Below this probability, the text has nothing to code.
_LEAST_SCORE = 0.08


class Chooser(nn.Module):
    """Scores a reason from its hashed features. `calibration` maps `evidence` to the log-odds of being right."""

    calibration: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Parameter(torch.zeros(_ROWS, _SIZE))
        self.output = nn.Parameter(torch.zeros(_SIZE - 1))
        self.register_buffer("calibration", torch.zeros(_EVIDENCE + 1))

    def forward(self, rows: Tensor, starts: Tensor, weights: Tensor | None = None) -> Tensor:
        """Map the reasons' `feature_rows` to (reasons,). The first dimension of a feature counts directly."""
        sums = nn.functional.embedding_bag(rows, self.features, starts, mode="sum", per_sample_weights=weights)
        return sums[:, 0] + sums[:, 1:].relu() @ self.output

    def choose(
        self, reasons: Sequence[list[Reason]], features: Sequence[list[str]]
    ) -> list[tuple[Reason, float] | None]:
        """Each text's principal diagnosis, and the probability of its category. `features` are of all reasons."""
        with torch.inference_mode():
            scores = iter(self(*feature_rows(features)).tolist() if features else ())
        *slopes, bias = self.calibration.tolist()
        chosen: list[tuple[Reason, float] | None] = []
        for rivals in reasons:
            best = likeliest(rivals, [next(scores) for _ in rivals])
            if best and len(rivals) == 1 and rivals[0].coding.source != Source.NETWORK:
                chosen.append((rivals[0], 1.0))
            elif best and best[1] >= _LEAST_SCORE:
                log_odds = bias + sum(
                    slope * value for slope, value in zip(slopes, evidence(*best, rivals), strict=True)
                )
                chosen.append((best[0], 1 / (1 + exp(-log_odds))))
            else:
                chosen.append(None)
        return chosen


def feature_rows(features: Sequence[list[str]]) -> tuple[Tensor, Tensor]:
    rows = [crc32(feature.encode(errors="replace")) % _ROWS for feature in chain.from_iterable(features)]
    return torch.tensor(rows), torch.tensor([0, *accumulate(map(len, features[:-1]))])


def likeliest(reasons: list[Reason], scores: list[float]) -> tuple[Reason, float] | None:
    """The reasons vote for their categories. Returns one of the winning category, and that category's probability."""
    if not reasons:
        return None
    top = max(scores)
    odds = [exp(score - top) for score in scores]
    votes: dict[str, list[tuple[float, Reason]]] = defaultdict(list)
    for reason, weight in zip(reasons, odds, strict=True):
        votes[category_of(reason.coding.icd)].append((weight * reason.coding.score, reason))
    winners = max(votes.values(), key=lambda voters: sum(weight for weight, _ in voters))
    _, reason = max(winners, key=lambda voter: voter[0] * _exactness(voter[1]))
    return reason, sum(weight for weight, _ in winners) / sum(odds)


def evidence(reason: Reason, probability: float, rivals: list[Reason]) -> list[float]:
    """How sure the three models are, whether it is a disease, how many reasons agree, and how many categories vie."""
    odds = [log((value + 0.002) / (1.002 - value)) for value in (probability, reason.coding.score, reason.span.score)]
    categories = Counter(category_of(rival.coding.icd) for rival in rivals)
    return [*odds, reason.span.type == DISEASE, log(categories[category_of(reason.coding.icd)]), log(len(categories))]


def _exactness(reason: Reason) -> float:
    """A form's heading often leaves unspecified what the free text then says."""
    is_vague = is_unspecified(reason.coding.icd) and reason.span.type != WHOLE_TEXT
    return 0.1 if is_vague else 1.0


@lru_cache(maxsize=1)
def shipped_chooser() -> Chooser:
    chooser = Chooser()
    chooser.load_state_dict(load_file(FOLDER / "chooser.safetensors"))
    return chooser
