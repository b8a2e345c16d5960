"""Submanifold sparse convolution: outputs at occupied cells only, and empty neighbours count as zero."""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


@dataclass(frozen=True, eq=False)
class Table:
    """Every tap of every cell, for one large matrix product. It suits a GPU, where launches cost most."""

    rows: Tensor
    """(V, taps) input row under each tap; V for an empty cell."""

    def convolve(self, x: Tensor, weight: Tensor) -> Tensor:
        return F.linear(F.pad(x, (0, 0, 0, 1))[self.rows].flatten(1), weight.flatten(1))


@dataclass(frozen=True, eq=False)
class Pairs:
    """The occupied taps alone, a fifth to a third of all. It suits a CPU, where arithmetic costs most."""

    sources: Tensor
    """(P,) input row of each pair, tap after tap."""
    counts: list[int]
    """Pairs per tap."""
    by_target: Tensor
    """(P,) pairs, output row after output row."""
    starts: Tensor
    """(V,) where each output row begins in `by_target`."""

    @classmethod
    def of(cls, rows: np.ndarray) -> "Pairs":
        cells, taps = rows.shape
        occupied = np.flatnonzero(rows < cells)
        tap = (occupied % taps).astype(np.uint8)
        by_tap = np.argsort(tap, kind="stable")
        by_target = np.empty_like(by_tap)
        by_target[by_tap] = np.arange(len(by_tap))
        return cls(
            torch.from_numpy(rows.ravel()[occupied[by_tap]]),
            np.bincount(tap, minlength=taps).tolist(),
            torch.from_numpy(by_target),
            torch.from_numpy(np.searchsorted(occupied, np.arange(cells) * taps)),
        )

    def convolve(self, x: Tensor, weight: Tensor) -> Tensor:
        inputs = x.index_select(0, self.sources).split(self.counts)
        products = [
            F.linear(rows, tap) for rows, tap in zip(inputs, weight.unbind(1), strict=True) if len(rows)
        ]
        return F.embedding_bag(self.by_target, torch.cat(products), self.starts, mode="sum")


Neighborhood = Table | Pairs


def neighborhood(rows: np.ndarray, device: torch.device) -> Neighborhood:
    """A (V, taps) neighbour table in the form that is faster on `device`."""
    return Pairs.of(rows) if device.type == "cpu" else Table(torch.as_tensor(rows, device=device))


class SparseConv(nn.Module):
    """The weight is [out, kx, ky, kz, in], as spconv stores it; tap t reads cell + t − size // 2."""

    def __init__(self, inputs: int, outputs: int, size: int, bias: bool = True) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs * size**3)
        self.weight = nn.Parameter(torch.empty(outputs, size, size, size, inputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(outputs).uniform_(-bound, bound)) if bias else None

    def forward(self, x: Tensor, neighbors: Neighborhood) -> Tensor:
        y = neighbors.convolve(x.to(self.weight.dtype), self.weight.flatten(1, 3))
        return y if self.bias is None else y + self.bias
