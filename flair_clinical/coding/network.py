"""Bags of features to the probabilities of codes."""

import torch
from torch import Tensor, nn

from .features import Bags

_SHARPNESS = 16.0


class CodeNetwork(nn.Module):
    """A wording and a code are vectors, and their product is the code's score. The context moves the wording's vector.

    To score every code would be slow, so a first layer picks a few categories. `category_of_code` is (codes,), sorted.
    """

    category_of_code: Tensor

    def __init__(self, category_of_code: Tensor, rows: int, context_rows: int, size: int) -> None:
        super().__init__()
        self.register_buffer("category_of_code", category_of_code)
        categories = int(category_of_code[-1]) + 1
        # Not `nn.Embedding`, which would draw random weights only for a file to replace them.
        self.features = nn.Parameter(torch.empty(rows, size))
        self.context_features = nn.Parameter(torch.empty(context_rows, size))
        self.categories = nn.Parameter(torch.empty(categories, size))
        self.category_bias = nn.Parameter(torch.zeros(categories))
        self.codes = nn.Parameter(torch.empty(len(category_of_code), size))
        self.code_bias = nn.Parameter(torch.zeros(len(category_of_code)))

    def wording_vectors(self, wordings: Bags) -> Tensor:
        """(wordings, size), each of length 1."""
        return nn.functional.normalize(_sums(self.features, wordings), dim=1)

    def forward(self, wordings: Bags, contexts: Bags) -> Tensor:
        """Return the queries, (mentions, size)."""
        return _SHARPNESS * (self.wording_vectors(wordings) + _sums(self.context_features, contexts))

    def category_scores(self, queries: Tensor) -> Tensor:
        """Map (mentions, size) to (mentions, categories)."""
        return nn.functional.linear(queries, self.categories, self.category_bias)

    def code_scores(self, queries: Tensor, codes: Tensor) -> Tensor:
        """Map (mentions, size) and each one's candidates (mentions, candidates) to the candidates' scores."""
        vectors = nn.functional.embedding(codes, self.codes)
        return torch.bmm(vectors, queries[:, :, None])[:, :, 0] + self.code_bias[codes]


def _sums(table: Tensor, bags: Bags) -> Tensor:
    rows = bags.hashes % len(table)
    return nn.functional.embedding_bag(rows, table, bags.starts, mode="sum", per_sample_weights=bags.weights)
