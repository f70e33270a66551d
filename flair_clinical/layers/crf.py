"""A bank of linear-chain CRFs, usually one for each entity type, that all advance in the same tensor operations.

Flair's own CRF decodes one sentence at a time, allows invalid tag sequences and gives no marginals.
"""

import itertools
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from .path_sums import IMPOSSIBLE, LEAST_SCORE, PathSums, best_tags, expected_moves
from .precision import in_float32
from .ranges import rows_in_ranges

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
# (sequence, type, first, stop, probability). The probability is 1 unless the entity is a teacher's guess.
Target = tuple[int, int, int, int, float]


class CrfBank(nn.Module):
    """CRFs over IOB or BIOES tags, in which only valid sequences have any probability.

    An entity is a row (sequence, type, first token, token after the last). Every sequence starts from an O and is
    padded with Os, whose score is zero: so there are no start and end weights, and no step needs a mask.
    Inside, scores are float32 and laid out (tokens, chains, tags, batch), which makes sums over tags vectorise.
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
        self.register_buffer("allowed", allowed, persistent=False)
        self.register_buffer("continues", continues, persistent=False)
        self.transitions = nn.Parameter(torch.zeros(self.tags, self.tags, chains))

    def losses(self, emissions: Tensor, lengths: Tensor, entities: Iterable[Target]) -> Tensor:
        """The negative log-likelihood (chains, batch) of `entities`, for emissions (tokens, batch, chains, tags).

        Uncertain entities, which may overlap, need BIOES tags.
        """
        with in_float32(emissions):
            scores, transitions = self._scores(emissions, lengths), self._transitions()
            sums = PathSums.of(scores, transitions)
            gold = self.shares_of(entities, len(scores), len(lengths)).to(scores.device)

            def expected_score(shares: Tensor, reached: Tensor, weights: Tensor) -> Tensor:
                moves = expected_moves(shares, reached, weights)
                return (shares * scores).sum((0, 2)) + (moves * transitions[..., None]).sum((1, 2))

            # The log-sum has the same gradient as the expected score. Taking the value from one and the gradient
            # from the other saves autograd a step for every token.
            model_score = expected_score(sums.marginals(), sums.reached, transitions.detach().exp())
            return (
                sums.total
                + (model_score - model_score.detach())
                - expected_score(gold, gold, self.allowed[None].float())
            )

    def decode(self, emissions: Tensor, lengths: Tensor, threshold: float = 0.0) -> tuple[Tensor, Tensor]:
        """Return entities (n, 4), and the probability (n,) of each, summed over all tag sequences.

        Without a `threshold`, these are the entities of the best tag sequences. With one, they are all the entities
        whose probability reaches it, and they may overlap if it is below a half.
        """
        with in_float32(emissions):
            scores, transitions = self._scores(emissions, lengths), self._transitions()
            sums = PathSums.of(scores, transitions)
            entities = self._candidates(sums, threshold) if threshold else self._best(scores, transitions)
            probabilities = self._probabilities(entities, sums, transitions)
        is_kept = probabilities >= threshold
        return entities[is_kept], probabilities[is_kept]

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Each tag's probability, shaped as `emissions`. Padding is all O, and there is no gradient."""
        with in_float32(emissions):
            sums = PathSums.of(self._scores(emissions, lengths), self._transitions())
            return sums.marginals()[:-1].permute(0, 3, 1, 2)

    def shares_of(self, entities: Iterable[Target], tokens: int, sequences: int) -> Tensor:
        """Each tag's probability, as (tokens, chains, tags, sequences)."""
        *places, probability = np.fromiter(itertools.chain.from_iterable(entities), np.float64).reshape(-1, 5).T
        sequence, kind, first, stop = np.array(places, dtype=np.int64)
        chains, types_in_chain = np.divmod(kind, self.types_per_chain)
        sizes = stop - first
        # A row for each token of each entity.
        entity = np.repeat(np.arange(len(sizes)), sizes)
        step = np.arange(len(entity)) - (sizes.cumsum() - sizes)[entity]
        is_first, is_last = step == 0, (step == sizes[entity] - 1) & self.bioes
        roles = np.select([is_first & is_last, is_first, is_last], [SINGLE, BEGIN, END], INSIDE)
        tags = types_in_chain[entity] * self._tags_per_type + roles
        shares = np.zeros((tokens, self.chains, self.tags, sequences), dtype=np.float32)
        np.add.at(
            shares, (first[entity] + step, chains[entity], tags, sequence[entity]), probability[entity].astype("f")
        )
        shares[:, :, OUTSIDE] = (1 - shares.sum(2)).clip(min=0)
        return torch.from_numpy(shares)

    def _best(self, scores: Tensor, transitions: Tensor) -> Tensor:
        tags = best_tags(scores, transitions)
        in_entity, continued = tags != OUTSIDE, self.continues[tags]
        sequence, chain, first = (in_entity & ~continued).permute(2, 1, 0).nonzero(as_tuple=True)
        last = (in_entity[:-1] & ~continued[1:]).permute(2, 1, 0).nonzero()[:, 2]
        kind = chain * self.types_per_chain + (tags[first, chain, sequence] - 1) // self._tags_per_type
        return torch.stack([sequence, kind, first, last + 1], dim=1)

    def _candidates(self, sums: PathSums, threshold: float) -> Tensor:
        """Pair each likely first token with each likely last token at or after it.

        This misses no entity, because an entity's probability is at most that of its first or last tag.
        """
        roles = sums.marginals()[:, :, 1:].unflatten(2, (self.types_per_chain, -1)).flatten(1, 2)
        if self.bioes:
            begin, _, end, single = roles.permute(2, 3, 1, 0)
            opens, closes = begin + single, end + single
        else:
            begin, inside = roles.permute(2, 3, 1, 0)
            opens, closes = begin, begin + inside
        firsts, lasts = ((shares >= threshold).flatten().nonzero()[:, 0] for shares in (opens, closes))
        _, kinds, tokens = begin.shape
        nearest = torch.searchsorted(lasts, firsts)
        first_index, last_index = rows_in_ranges(nearest, torch.searchsorted(lasts, (firsts // tokens + 1) * tokens))
        first, last = firsts[first_index], lasts[last_index]
        sequence_and_kind = first // tokens
        return torch.stack(
            [sequence_and_kind // kinds, sequence_and_kind % kinds, first % tokens, last % tokens + 1], dim=1
        )

    def _probabilities(self, entities: Tensor, sums: PathSums, transitions: Tensor) -> Tensor:
        sequence, kind, first, stop = entities.unbind(1)
        chain, type_in_chain = kind // self.types_per_chain, kind % self.types_per_chain
        shift = type_in_chain * self._tags_per_type
        size, last, inside = stop - first, stop - 1, shift + INSIDE
        opening = shift + torch.where(size == 1, SINGLE if self.bioes else BEGIN, BEGIN)
        closing = torch.where(size == 1, opening, shift + (END if self.bioes else INSIDE))
        running = sums.scores[:, :, INSIDE :: self._tags_per_type].clamp(min=LEAST_SCORE).cumsum(0)
        middle = running[last - 1, chain, type_in_chain, sequence] - running[first, chain, type_in_chain, sequence]
        middle += transitions[chain, opening, inside] + transitions[chain, inside, closing]
        middle += (size - 3) * transitions[chain, inside, inside]
        within = torch.where(size > 2, middle, transitions[chain, opening, closing])
        within = torch.where(size > 1, within + sums.scores[last, chain, closing, sequence], 0)
        exits = transitions[chain, closing] + sums.after[stop, chain, :, sequence]
        leaving = exits.masked_fill(self.continues, IMPOSSIBLE).logsumexp(1)
        entering = sums.before[first, chain, opening, sequence]
        return (entering + within + leaving - sums.total[chain, sequence]).exp().clamp(max=1)

    def _transitions(self) -> Tensor:
        """(chains, from tag, to tag), with O to O at zero."""
        relative = self.transitions - self.transitions[OUTSIDE, OUTSIDE]
        return relative.permute(2, 0, 1).masked_fill(~self.allowed, IMPOSSIBLE)

    def _scores(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Emissions with one more step, so that the longest sequence ends in padding too."""
        scores = emissions.permute(0, 2, 3, 1)
        scores = torch.cat([scores, scores[:1]]).float().contiguous()
        # A shift changes no probability, and keeps long sums small enough for float32.
        scores = scores - scores.detach().amax(2, keepdim=True)
        is_token = torch.arange(len(scores), device=scores.device)[:, None] < lengths
        padding = scores.new_full((self.tags, 1), IMPOSSIBLE)
        padding[OUTSIDE] = 0
        return torch.where(is_token[:, None, None], scores, padding)
