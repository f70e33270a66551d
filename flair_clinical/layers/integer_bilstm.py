"""A trained BiLSTM with its matrix products in 8-bit integers, which x86 processors take two to six times as fast.

PyTorch's quantised LSTM is deprecated, and scales each batch by its largest value, so that a text's result would depend
on its neighbours. Here an input has its own scale, and states, which lie between -1 and 1, have a fixed one.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from .bilstm import BiLSTM, mirror_of
from .precision import in_float32

# A value from -1 to 1 is stored as the byte 128 + 127 * value. Casting rounds down, so a half is added first.
_ZERO, _UNIT = 128, 127
_FLOAT_ZERO, _ROUNDED_ZERO, _HALF = torch.tensor([_ZERO, _ZERO + 0.5, 0.5]).unbind()
# AVX2 adds two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63
# For so few sequences, compiling the integer kernel takes longer than the same exact sums do in floats.
_FEW_SEQUENCES = 4
# For a step with so few multiplications, just calling it does.
_FEW_PRODUCTS = 1_000_000
# The inputs of this many rows are multiplied at once, and still fit a core's cache.
_ROWS_AT_ONCE = 256


class _Weights:
    """A matrix for each direction, (2, outputs, inputs), rounded row by row."""

    def __init__(self, weights: Tensor) -> None:
        scales = weights.abs().amax(2, keepdim=True).clamp(min=1e-12) / _LARGEST_WEIGHT
        rounded = (weights / scales).round()
        self._scales = scales.mT / _UNIT
        self._floats = rounded.mT.contiguous()
        self._few_sequences = max(_FEW_SEQUENCES, _FEW_PRODUCTS // rounded[0].numel())
        self._packed = [torch.ops.onednn.qlinear_prepack(matrix.to(torch.int8), None) for matrix in rounded]
        self._no_scaling = torch.ones(weights.shape[1]), torch.zeros(weights.shape[1], dtype=torch.long)

    def multiply(self, values: Tensor, plus: Tensor, out: Tensor, batch: int) -> Tensor:
        """Map bytes (2, rows, inputs) to `plus` + their product, in `out` (2, rows, outputs)."""
        if batch <= self._few_sequences:
            return torch.addcmul(plus, torch.bmm(values - _FLOAT_ZERO, self._floats), self._scales, out=out)
        for rows, packed, base, scales, result in zip(values, self._packed, plus, self._scales, out, strict=True):
            sums = torch.ops.onednn.qlinear_pointwise.default(
                rows, 1.0, _ZERO, packed, *self._no_scaling, None, 1.0, 0, torch.float32, "none", [], ""
            )
            torch.addcmul(base, sums, scales, out=result)
        return out


class _Layer:
    """Both directions advance together. tanh(x) is 2 sigmoid(2x) - 1, which lets one quick sigmoid serve all gates."""

    def __init__(self, forward: nn.LSTM, backward: nn.LSTM) -> None:
        self._size = forward.hidden_size
        doubling = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(self._size)

        def both(name: str) -> Tensor:
            return torch.stack([getattr(lstm, f"{name}_l0").detach() for lstm in (forward, backward)])

        self._of_inputs = _Weights(both("weight_ih") * doubling[:, None])
        self._of_states = _Weights(both("weight_hh") * doubling[:, None])
        self._bias = ((both("bias_ih") + both("bias_hh")) * doubling)[:, None]

    def gates_from_vectors(self, vectors: Tensor, places: Tensor) -> Iterator[Tensor]:
        """Each step's gates (2, batch, 4 * size), for vectors (count, input) at `places` (2, tokens, batch)."""
        scales = vectors.abs().amax(1, keepdim=True).clamp(min=1e-12)
        values = torch.addcmul(_ROUNDED_ZERO, vectors, _UNIT / scales).to(torch.uint8)
        table = torch.empty(2, len(vectors), 4 * self._size)
        self._of_inputs.multiply(values.expand(2, -1, -1), torch.zeros_like(self._bias), table, places.shape[2])
        table = torch.addcmul(self._bias, table, scales, out=table).flatten(0, 1)
        rows = torch.cat([places[0], places[1] + len(vectors)], dim=1)
        for block in rows.split(max(_ROWS_AT_ONCE // places.shape[2], 1)):
            yield from nn.functional.embedding(block, table).unflatten(1, (2, -1))

    def gates_from_states(self, states: Tensor) -> Iterator[Tensor]:
        """The same for the bytes (2, tokens, batch, input) of the layer below."""
        batch = states.shape[2]
        for block in states.split(max(_ROWS_AT_ONCE // batch, 1), dim=1):
            values = block.flatten(1, 2)
            gates = torch.empty(2, values.shape[1], 4 * self._size)
            yield from self._of_inputs.multiply(values, self._bias, gates, batch).split(batch, dim=1)

    def run(self, input_gates: Iterable[Tensor], tokens: int, batch: int) -> Tensor:
        """Return the states as bytes (tokens, 2, batch, size)."""
        states = torch.full((tokens + 1, 2, batch, self._size), _ZERO, dtype=torch.uint8)
        gates = torch.empty(2, batch, 4 * self._size)
        admit, forget, candidate, emit = gates.chunk(4, dim=2)
        doubled_cell, scratch = torch.zeros(2, 2, batch, self._size)
        for inputs, (previous, state) in zip(input_gates, pairwise(states.unbind()), strict=True):
            self._of_states.multiply(previous, inputs, gates, batch).sigmoid_()
            doubled_cell.mul_(forget).addcmul_(admit, candidate.sub_(_HALF), value=4)
            half_tanh = torch.sigmoid(doubled_cell, out=scratch).sub_(_HALF)
            state.copy_(torch.addcmul(_ROUNDED_ZERO, emit, half_tanh, value=2 * _UNIT, out=scratch))
        return states[1:]


def integer_states(lstm: BiLSTM, vectors: Tensor, places: Tensor, lengths: Tensor) -> Tensor:
    """Nearly `lstm(vectors[places], lengths)`, for vectors (count, input) and places (tokens, batch). No gradient."""
    mirror = mirror_of(len(places), lengths)
    with in_float32(vectors):
        first, *others = _layers_of(lstm)
        gates = first.gates_from_vectors(vectors.float(), torch.stack([places, mirror(places)]))
        forward, backward = first.run(gates, *places.shape).unbind(1)
        for layer in others:
            both = torch.stack([torch.cat([forward, mirror(backward)], 2), torch.cat([mirror(forward), backward], 2)])
            forward, backward = layer.run(layer.gates_from_states(both), *places.shape).unbind(1)
        return torch.cat([forward, mirror(backward)], 2).float().sub_(_ZERO).div_(_UNIT)


# Outside the module, because packed weights can be neither copied nor pickled.
_rounded: WeakKeyDictionary[BiLSTM, tuple[Tensor, list[_Layer]]] = WeakKeyDictionary()


def _layers_of(lstm: BiLSTM) -> list[_Layer]:
    """The weights are rounded again whenever a sample of them has changed."""
    sample = torch.cat([weight.detach()[-1].flatten() for weight in lstm.parameters()])
    if lstm not in _rounded or not torch.equal(_rounded[lstm][0], sample):
        _rounded[lstm] = sample, [_Layer(*pair) for pair in zip(lstm.forwards, lstm.backwards, strict=True)]  # type: ignore[arg-type]
    return _rounded[lstm][1]
