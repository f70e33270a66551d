"""A bank of linear-chain CRFs, usually one for each entity type, that all advance in the same tensor operations.

Flair's own CRF decodes one sentence at a time, allows invalid tag sequences and gives no marginals.
"""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
# Finite, so that a sum over impossible paths alone still has a gradient.
_IMPOSSIBLE = -1e9


class CrfBank(nn.Module):
    """CRFs over IOB or BIOES tags, in which only valid sequences have any probability.

    An entity is a row (sequence, type, first token, token after the last). Every sequence starts from an O and is
    padded with Os, whose score is zero: so there are no start and end weights, and no step needs a mask.
    Inside, scores are float32 and laid out (tokens, tags, chains, batch), which makes sums over tags vectorise.
    With several `types_per_chain`, those types exclude each other, and each has its own run of tags after the O.
    """

    allowed: Tensor
    continues: Tensor

    def __init__(self, chains: int, bioes: bool = True, types_per_chain: int = 1) -> None:
        super().__init__()
        self.chains, self.bioes, self.types_per_chain = chains, bioes, types_per_chain
        self._tags_per_type = 4 if bioes else 2
        self.tags = 1 + types_per_chain * self._tags_per_type
        roles = torch.tensor([OUTSIDE, *types_per_chain * [BEGIN, INSIDE, END, SINGLE][: self._tags_per_type]])
        types = (torch.arange(self.tags) - 1) // self._tags_per_type
        continues = (roles == INSIDE) | (roles == END)
        is_open = (roles == BEGIN) | (roles == INSIDE)
        may_start = ~is_open[:, None] | (not bioes)
        allowed = torch.where(continues, is_open[:, None] & (types[:, None] == types), may_start)
        self.register_buffer("allowed", allowed[:, :, None], persistent=False)
        self.register_buffer("continues", continues, persistent=False)
        self.transitions = nn.Parameter(torch.zeros(self.tags, self.tags, chains))

    def losses(self, emissions: Tensor, lengths: Tensor, entities: Iterable[tuple[int, int, int, int]]) -> Tensor:
        """The negative log-likelihood (chains, batch) of `entities`, for emissions (tokens, batch, chains, tags)."""
        scores, transitions = self._scores(emissions, lengths), self._transitions()
        tags = self.tags_of(entities, len(scores), len(lengths)).to(scores.device)
        log_partition = _forward_sums(scores, transitions)[-1, OUTSIDE]
        return log_partition - _step_scores(scores, transitions, tags).sum(0)

    def decode(self, emissions: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The entities (n, 4) of the best sequences, and the probability (n,) of each over all sequences."""
        scores, transitions = self._scores(emissions, lengths), self._transitions()
        tags = _best_tags(scores, transitions)
        in_entity, continued = tags != OUTSIDE, self.continues[tags]
        sequence, kind, first = (in_entity & ~continued).permute(2, 1, 0).nonzero(as_tuple=True)
        last = (in_entity[:-1] & ~continued[1:]).permute(2, 1, 0).nonzero()[:, 2]

        before, after = _forward_sums(scores, transitions), _backward_sums(scores, transitions)
        path = _step_scores(scores, transitions, tags).cumsum(0)
        within = path[last, kind, sequence] - path[first, kind, sequence]
        exits = transitions[tags[last, kind, sequence], :, kind, 0] + after[last + 1, :, kind, sequence]
        leaving = exits.masked_fill(self.continues, _IMPOSSIBLE).logsumexp(1)
        entering = before[first, tags[first, kind, sequence], kind, sequence]
        probabilities = (entering + within + leaving - before[-1, OUTSIDE, kind, sequence]).exp().clamp(max=1)
        kind = kind * self.types_per_chain + (tags[first, kind, sequence] - 1) // self._tags_per_type
        return torch.stack([sequence, kind, first, last + 1], dim=1), probabilities

    def tags_of(self, entities: Iterable[tuple[int, int, int, int]], tokens: int, sequences: int) -> Tensor:
        """Return (tokens, chains, sequences)."""
        tags = np.full((tokens, self.chains, sequences), OUTSIDE, dtype=np.int64)
        for sequence, kind, first, stop in entities:
            chain, own = divmod(kind, self.types_per_chain)
            shift = own * self._tags_per_type
            tags[first:stop, chain, sequence] = shift + INSIDE
            tags[first, chain, sequence] = shift + BEGIN
            if self.bioes:
                tags[stop - 1, chain, sequence] = shift + (SINGLE if stop - first == 1 else END)
        return torch.from_numpy(tags)

    def _transitions(self) -> Tensor:
        """(from tag, to tag, chains, 1), with O to O at zero."""
        relative = self.transitions - self.transitions[OUTSIDE, OUTSIDE]
        return relative.masked_fill(~self.allowed, _IMPOSSIBLE)[..., None]

    def _scores(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Emissions with one more step, so that the longest sequence ends in padding too."""
        scores = emissions.float().permute(0, 3, 2, 1)
        # A shift changes no probability, and keeps long sums small enough for float32.
        scores = scores - scores.detach().amax(1, keepdim=True)
        scores = torch.cat([scores, scores[:1]])
        is_token = torch.arange(len(scores), device=scores.device)[:, None] < lengths
        padding = scores.new_full((self.tags, 1, 1), _IMPOSSIBLE)
        padding[OUTSIDE] = 0
        return torch.where(is_token[:, None, None], scores, padding).contiguous()


def _forward_sums(scores: Tensor, transitions: Tensor) -> Tensor:
    """For each step and tag, the log-sum of all paths that end there."""
    first, *rest = scores.unbind()
    sums = [transitions[OUTSIDE] + first]
    for step in rest:
        sums.append((sums[-1][:, None] + transitions).logsumexp(0) + step)
    return torch.stack(sums)


def _backward_sums(scores: Tensor, transitions: Tensor) -> Tensor:
    """For each step and tag, the log-sum of all paths that start there."""
    return _forward_sums(scores.flip(0), transitions.transpose(0, 1)).flip(0)


def _step_scores(scores: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """What each step of the paths `tags` (tokens, chains, batch) adds to their score."""
    previous = torch.cat([torch.full_like(tags[:1], OUTSIDE), tags[:-1]])
    kinds = torch.arange(tags.shape[1], device=tags.device)[:, None]
    # Unlike indexing, `index_select` adds up its gradient in a fixed order, so that a seed repeats.
    moves = ((previous * len(transitions) + tags) * len(kinds) + kinds).flatten()
    return scores.gather(1, tags[:, None])[:, 0] + transitions.flatten().index_select(0, moves).view(tags.shape)


def _best_tags(scores: Tensor, transitions: Tensor) -> Tensor:
    """Viterbi's algorithm; the result is (tokens, chains, batch)."""
    first, *rest = scores.unbind()
    best = [transitions[OUTSIDE] + first]
    for step in rest:
        best.append((best[-1][:, None] + transitions).amax(0) + step)
    # Finding only the one predecessor that is needed is cheaper than keeping one for every tag on the way forward.
    into = transitions.expand(-1, -1, -1, scores.shape[-1])
    tags = [torch.full_like(first[0], OUTSIDE, dtype=torch.long)]
    for reached in reversed(best[:-1]):
        moves = into.gather(1, tags[-1].expand(len(into), 1, -1, -1))[:, 0]
        tags.append((reached + moves).max(0).indices)
    return torch.stack(tags[::-1])
