"""Linear layers in 8-bit integers, which AVX2 multiplies twice as fast as floats, and VNNI four times.

A few channels of a vision transformer are a hundred times larger than the rest, and plain rounding would
leave the rest no digits. So inputs and weights are first turned by one rotation, which keeps their product
and spreads those channels over many (QuaRot; Ashkboos et al., 2024). No sample data is needed.
"""

import numba
import numpy as np
import torch
from torch import Tensor, nn

LEVELS = 90
"""To each side of zero. AVX2 adds pairs of products in 16 bits, and 2 × 180 × 90 cannot overflow them."""
MIN_WIDTH = 192
"""A narrower layer takes longer to round than to multiply."""


def suits(layer: nn.Linear) -> bool:
    return min(layer.in_features, layer.out_features) >= MIN_WIDTH and layer.in_features % 4 == 0


class Int8Linear(nn.Module):
    """An `nn.Linear` for inference. Each token has its own scale, so it does not depend on its batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach().float()
        # An input that the weights make much of is enlarged, and they are shrunk (SmoothQuant).
        norms = weight.square().mean(dim=0).sqrt()
        self._gains = (norms + 0.05 * norms.mean() + 1e-12).sqrt().numpy()
        levels, self._scales = _rounded(weight, 1 / self._gains)
        self._weight = torch.ops.onednn.qlinear_prepack((levels.short() - LEVELS).to(torch.int8), None)
        self._zeros = torch.zeros(layer.out_features, dtype=torch.int64)
        self._bias = (
            torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach().float().clone()
        )

    def forward(self, x: Tensor) -> Tensor:
        levels, scales = _rounded(x.flatten(0, -2), self._gains)
        weights = self._weight, self._scales, self._zeros
        y = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, LEVELS, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, y, scales[:, None], out=y).unflatten(0, x.shape[:-1])


def _rounded(rows: Tensor, gains: np.ndarray) -> tuple[Tensor, Tensor]:
    """(N, K) uint8 with zero at `LEVELS`, and the (N,) size of a level."""
    levels, scales = torch.empty(rows.shape, dtype=torch.uint8), torch.empty(len(rows))
    _round(rows.detach().float().contiguous().numpy(), gains, levels.numpy(), scales.numpy())
    return levels, scales


@numba.njit(cache=True, nogil=True)
def _round(rows: np.ndarray, gains: np.ndarray, levels: np.ndarray, scales: np.ndarray) -> None:
    one, other = np.empty_like(gains), np.empty_like(gains)
    bits, peak = one.view(np.int32), np.empty(1, np.float32)
    for index in range(len(rows)):
        row, out = rows[index], levels[index]
        for column in range(len(gains)):
            one[column] = row[column] * gains[column]
        for _ in range(2):
            _mix(one, other)
            _mix(other, one)
        largest = np.int32(1 << 23)  # Sizes of floats order as their bits do, and integers vectorise.
        for column in range(len(gains)):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        peak.view(np.int32)[0] = largest
        scales[index] = peak[0] / LEVELS
        factor = np.float32(LEVELS) / max(peak[0], np.float32(1e-30))
        for column in range(len(gains)):
            out[column] = np.int32(one[column] * factor + np.float32(LEVELS + 0.5))


@numba.njit(cache=True, nogil=True)
def _mix(x: np.ndarray, y: np.ndarray) -> None:
    """One stage of a Hadamard transform. It is a rotation, and mixes each value with three others."""
    count, half = len(x) // 4, np.float32(0.5)
    first, second, third, fourth = x[:count], x[count:], x[2 * count :], x[3 * count :]
    for i in range(count):
        a, b = first[i] + second[i], first[i] - second[i]
        c, d = third[i] + fourth[i], third[i] - fourth[i]
        y[4 * i], y[4 * i + 1] = half * (a + c), half * (b + d)
        y[4 * i + 2], y[4 * i + 3] = half * (a - c), half * (b - d)
