"""Label-aware attention (CLINER, eq. 6-8)."""

import torch
from torch import Tensor, nn

from .path_sums import LEAST_SCORE
from .ranges import rows_in_ranges


class LabelAttention(nn.Module):
    """Summarise each window once for each label, with the label's vector as the query."""

    def forward(self, states: Tensor, is_token: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Map (tokens, windows, dim), (tokens, windows) and (labels, dim) to summaries (windows, labels, dim) and
        weights (windows, labels, tokens).
        """
        scores = (states @ labels.T).permute(1, 2, 0) / states.shape[-1] ** 0.5
        weights = scores.masked_fill(~is_token.T[:, None], -torch.inf).softmax(-1)
        return weights @ states.transpose(0, 1), weights

    def of_pairs(
        self, states: Tensor, labels: Tensor, starts: Tensor, stops: Tensor, label_rows: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The same for chosen pairs of a window and a label, which is much cheaper where few are needed.

        A pair (pairs,) is a range of `states` (all tokens, dim) and a row of `labels`. Return summaries (pairs, dim),
        and the weights of all the pairs' tokens, end to end.
        """
        pairs, tokens = rows_in_ranges(starts, stops)
        scores = (states @ labels.T).flatten().index_select(0, tokens * len(labels) + label_rows[pairs])
        scores = scores / states.shape[-1] ** 0.5
        highest = scores.new_zeros(len(starts)).scatter_reduce(0, pairs, scores.detach(), "amax", include_self=False)
        strengths = (scores - highest[pairs]).clamp(min=LEAST_SCORE).exp()
        weights = strengths / torch.zeros_like(highest).index_add(0, pairs, strengths).index_select(0, pairs)
        offsets = (stops - starts).cumsum(0) - (stops - starts)
        return nn.functional.embedding_bag(tokens, states, offsets, mode="sum", per_sample_weights=weights), weights
