"""Label-aware attention (CLINER, eq. 6-8)."""

import torch
from torch import Tensor, nn


class LabelAttention(nn.Module):
    """Summarise each window once for each label, with the label's vector as the query."""

    def forward(self, states: Tensor, is_token: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Map (tokens, windows, dim), (tokens, windows) and (labels, dim) to summaries (windows, labels, dim) and
        weights (windows, labels, tokens).
        """
        scores = (states @ labels.T).permute(1, 2, 0) / states.shape[-1] ** 0.5
        weights = scores.masked_fill(~is_token.T[:, None], -torch.inf).softmax(-1)
        return weights @ states.transpose(0, 1), weights
