"""Attention over following windows (CLINER, eq. 9-12)."""

import torch
from torch import Tensor, nn


class FollowingWindowAttention(nn.Module):
    """Pair each window with the later window that says most about the same label."""

    def forward(self, windows: Tensor) -> Tensor:
        """Map one dialog's (windows, labels, dim) to (windows, labels, 2 * dim); the last window gets zeros."""
        best = self._scores(windows.detach())[:, :-1].argmax(-1).T
        following = windows.gather(0, best[..., None].expand(-1, -1, windows.shape[-1]))
        return torch.cat([windows, torch.cat([following, torch.zeros_like(windows[:1])])], dim=-1)

    def weights(self, windows: Tensor) -> Tensor:
        """(labels, windows, windows): the share of each window's attention that each later one gets."""
        return self._scores(windows).softmax(-1).nan_to_num(0)

    def _scores(self, windows: Tensor) -> Tensor:
        by_label = windows.transpose(0, 1)
        is_later = torch.ones(len(windows), len(windows), dtype=torch.bool, device=windows.device).triu(1)
        return (by_label @ by_label.transpose(1, 2) / windows.shape[-1] ** 0.5).masked_fill(~is_later, -torch.inf)
