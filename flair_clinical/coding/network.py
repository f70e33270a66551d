"""Bags of features to the probabilities of codes."""

import warnings
from functools import lru_cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from .catalogue import FOLDER, category_of
from .features import Bags

_SHARPNESS = 16.0
_CATEGORIES_TRIED = 6
_CATEGORY_WEIGHT = 0.3


class CodeNetwork(nn.Module):
    """A wording and a code are vectors, and their product is the code's score. The context moves the wording's vector.

    To score every code would be slow, so a first layer picks a few categories. `codes` are sorted, and the first is
    empty: it stands for what has no code. `titles` has the code of each title, by its `title_hash`.
    """

    members: Tensor

    def __init__(self, codes: list[str], titles: dict[int, str], weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.codes, self.titles = codes, titles
        self.known_codes = {*codes, *map(category_of, codes)}
        self.weights = nn.ParameterDict({name: nn.Parameter(weight, False) for name, weight in weights.items()})
        self.register_buffer("members", members_by_category(codes))
        # PyTorch warns that sparse rows are in beta, but only for a program's first such tensor.
        with warnings.catch_warnings(action="ignore"):
            torch.zeros(1, 1).to_sparse_csr()

    def wording_vectors(self, wordings: Bags) -> Tensor:
        """(wordings, size), each of length 1."""
        return nn.functional.normalize(_sums(self.weights["wordings"], wordings), dim=1)

    def forward(self, wordings: Bags, contexts: Bags | None = None) -> Tensor:
        """Return the queries, (mentions, size)."""
        vectors = self.wording_vectors(wordings)
        return _SHARPNESS * (vectors + _sums(self.weights["contexts"], contexts) if contexts else vectors)

    def category_scores(self, queries: Tensor) -> Tensor:
        """Map (mentions, size) to (mentions, categories)."""
        return nn.functional.linear(queries, self.weights["categories"], self.weights["category_bias"])

    def likely_codes(self, queries: Tensor) -> tuple[Tensor, Tensor]:
        """The indices and probabilities of the codes of a few categories, both (mentions, categories, codes in one)."""
        category_scores = self.category_scores(queries)
        categories = category_scores.topk(_CATEGORIES_TRIED).indices.sort().values
        codes = self.members[categories]
        scores = self._code_scores(queries, codes.flatten(1)).view_as(codes)
        mixed = torch.lerp(scores.logsumexp(2), category_scores.gather(1, categories), _CATEGORY_WEIGHT)
        return codes, (mixed / self.weights["temperature"]).softmax(1)[:, :, None] * scores.softmax(2)

    def _code_scores(self, queries: Tensor, codes: Tensor) -> Tensor:
        """Score `codes` (mentions, tried), which ascend in each row, apart from a padding of -1."""
        is_code, table = codes >= 0, self.weights["codes"]
        starts, tried = nn.functional.pad(is_code.sum(1).cumsum(0), (1, 0)), codes[is_code]
        biases = torch.sparse_csr_tensor(
            starts, tried, self.weights["code_bias"][tried], (len(queries), len(table)), check_invariants=False
        )
        # To gather the codes' vectors first would take twenty times as long.
        scores = torch.sparse.sampled_addmm(biases, queries, table.T).values()
        return torch.full(codes.shape, -torch.inf).masked_scatter_(is_code, scores)

    def save(self, path: Path) -> None:
        """Matrices are rounded to bytes, row by row."""
        tensors = {"titles": torch.tensor(list(self.titles)), "title_codes": _packed(list(self.titles.values()))}
        for name, weight in self.weights.items():
            if weight.dim() == 2:
                scales = tensors[f"scales/{name}"] = weight.detach().abs().amax(1, keepdim=True).clamp(min=1e-9) / 127
                weight = (weight / scales).round().to(torch.int8)
            tensors[f"weights/{name}"] = weight.detach()
        save_file(tensors | {"codes": _packed(self.codes)}, path)

    @classmethod
    def load(cls, path: Path) -> CodeNetwork:
        tensors = load_file(path)
        names = [name.removeprefix("weights/") for name in tensors if name.startswith("weights/")]
        weights = {name: tensors[f"weights/{name}"].float().mul_(tensors.get(f"scales/{name}", 1)) for name in names}
        titles = dict(zip(tensors["titles"].tolist(), _unpacked(tensors["title_codes"]), strict=True))
        return cls(_unpacked(tensors["codes"]), titles, weights)


@lru_cache(maxsize=1)
def shipped_network() -> CodeNetwork:
    """It stays on the processor: a mention takes less time than its trip to a GPU would."""
    with torch.inference_mode(False):
        return CodeNetwork.load(FOLDER / "coder.safetensors")


def members_by_category(codes: list[str]) -> Tensor:
    """(categories, most codes in one): indices into `codes`, padded with -1."""
    members: dict[str, list[int]] = {}
    for index, code in enumerate(codes):
        members.setdefault(category_of(code), []).append(index)
    width = max(map(len, members.values()))
    return torch.tensor([indices + [-1] * (width - len(indices)) for indices in members.values()])


def _sums(table: Tensor, bags: Bags) -> Tensor:
    rows = bags.hashes % len(table)
    return nn.functional.embedding_bag(rows, table, bags.starts, mode="sum", per_sample_weights=bags.weights)


def _packed(codes: list[str]) -> Tensor:
    return torch.frombuffer(bytearray(",".join(codes).encode()), dtype=torch.uint8)


def _unpacked(codes: Tensor) -> list[str]:
    return codes.numpy().tobytes().decode().split(",")
