"""Sums and maxima over the paths of linear chains.

`scores` are (tokens, chains, tags, batch), and `transitions` (chains, from tag, to tag). Every path starts from tag 0.
"""

from typing import NamedTuple

import torch
from torch import Tensor

# Not -inf, because a probability of 0 times this score must be 0 and not NaN.
IMPOSSIBLE = -1e9
# Scores are clamped to this far below the best. The probability is negligible there, and lower ones would underflow.
LEAST_SCORE = -30.0


class PathSums(NamedTuple):
    """For each step and tag, the log-sum of all paths that end there (`before`) and that start there (`after`).

    `reached` is `before` as probabilities that add up to 1 at each step, and `scores` are the clamped scores that were
    summed. None of them has a gradient.
    """

    scores: Tensor
    reached: Tensor
    before: Tensor
    after: Tensor

    @classmethod
    def of(cls, scores: Tensor, transitions: Tensor) -> PathSums:
        """Each step's best score must be 0, and the last step must allow tag 0 alone."""
        scores, moves = scores.detach(), transitions.detach().exp()
        scores = torch.where(scores > IMPOSSIBLE / 2, scores.clamp(min=LEAST_SCORE), scores)
        # Both directions advance together, as products of probabilities: four operations a token.
        shares = torch.cat([scores, scores.flip(0)], dim=1).exp_()
        moves = torch.cat([moves.transpose(1, 2), moves])
        totals = torch.empty_like(shares[:, :, :1])
        state = _start(shares)[0]
        for step, total in zip(shares, totals, strict=True):
            state = step.mul_(torch.bmm(moves, state)).div_(torch.sum(step, 1, keepdim=True, out=total))
        before, after = shares.log().add_(totals.log_().cumsum_(0)).chunk(2, dim=1)
        return cls(scores, shares[:, : len(transitions)], before, after.flip(0))

    @property
    def total(self) -> Tensor:
        """(chains, batch): the log-sum of all paths."""
        return self.before[-1, :, 0]

    def marginals(self) -> Tensor:
        return (self.before + self.after).sub_(self.scores).sub_(self.total[:, None]).exp_()


def expected_moves(shares: Tensor, reached: Tensor, weights: Tensor) -> Tensor:
    """How often each transition is made, as (chains, from tag, to tag, batch).

    Each tag's share of a step comes from the tags `reached` a step earlier, in proportion to the moves' `weights`.
    """
    previous = torch.cat([_start(reached), reached[:-1]])
    arrivals = shares / (weights.transpose(1, 2) @ previous).clamp(min=1e-30)
    return torch.einsum("tcib,tcjb->cijb", previous, arrivals) * weights[..., None]


def best_tags(scores: Tensor, transitions: Tensor) -> Tensor:
    """Viterbi's algorithm; the result is (tokens, chains, batch)."""
    first, *rest = scores.unbind()
    moves = transitions[..., None]
    best = [moves[:, 0] + first]
    for step in rest:
        best.append((best[-1][:, :, None] + moves).amax(1) + step)
    # Finding only the one predecessor that is needed is cheaper than keeping one for every tag on the way forward.
    tags = [torch.zeros_like(first[:, :1], dtype=torch.long)]
    for reached in reversed(best[:-1]):
        tags.append((reached + transitions.gather(2, tags[-1].expand_as(reached))).max(1, keepdim=True).indices)
    return torch.stack(tags[::-1])[:, :, 0]


def _start(shares: Tensor) -> Tensor:
    start = torch.zeros_like(shares[:1])
    start[:, :, 0] = 1
    return start
