"""All that the network needs to know about where cells are.

It is worked out on the host, once, so the forward pass has static shapes and never waits for the device.
Clouds of a batch share no neighbour, window or curve depth.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from find3d_ros.errors import InvalidData
from find3d_ros.parts.network import curves
from find3d_ros.parts.network.convolution import Neighborhood, neighborhood
from find3d_ros.parts.network.octree import Merge, root_neighbors

WINDOW = 1024
ENCODER_BLOCKS = (2, 2, 2, 6, 2)
LEVELS = len(ENCODER_BLOCKS)

Orders = Sequence[Sequence[int]]
"""For each level, four indices into `curves.CURVES`. Block j sorts by entry j mod 4."""
UNSHUFFLED: Orders = ((0, 1, 2, 3),) * LEVELS


class Windows(NamedTuple):
    """`number` equal windows in a row: which rows of the sorted sequence ask, and which they attend to."""

    queries: slice
    keys: slice
    number: int
    mask: Tensor | None = None
    """(number, 1, 1, keys per window) False for padding. Only training pads its windows."""


class Ordering(NamedTuple):
    sort: Tensor
    restore: Tensor


@dataclass(frozen=True, eq=False)
class Level:
    """The cells of one resolution. Rows are in z-order, cloud after cloud."""

    neighbors: Neighborhood
    windows: list[Windows]
    orderings: list[Ordering | None]
    """Per block; None where the rows need no sorting."""
    parent: Tensor
    """(V,) row of each cell in the next coarser level."""
    children: Tensor
    """(P, 8) rows that make up each cell of the next coarser level, repeated to fill the eight."""


@dataclass(frozen=True, eq=False)
class Layout:
    rows: Ordering
    """From the caller's rows to those of level 0, and back."""
    stem: Neighborhood
    levels: list[Level]


def shuffled_orders(rng: np.random.Generator) -> Orders:
    """A fresh order list for each level, as training uses."""
    return [rng.permutation(len(curves.CURVES)).tolist() for _ in range(LEVELS)]


def plan(
    clouds: Sequence[np.ndarray], device: torch.device | str = "cpu", orders: Orders = UNSHUFFLED
) -> Layout:
    """Lay out a batch. Each cloud is (V, 3) distinct, non-negative integer cells."""
    device = torch.device(device)
    depths = [_depth(cells) for cells in clouds]
    bits = max(*depths, LEVELS)

    @cache
    def codes(curve: int) -> np.ndarray:
        each = zip(clouds, depths, strict=True)
        return np.concatenate([curves.encode(*cloud, curve) | i << 3 * bits for i, cloud in enumerate(each)])

    sort = np.argsort(codes(0))
    if not np.diff(codes(0)[sort]).all():
        raise InvalidData("A cloud holds the same cell twice; keep one point per cell.")

    # At each level, a cell is represented by its first descendant, a row of the input.
    merges, leaders = [], [sort]
    for level in range(bits):
        merges.append(Merge.of(codes(0)[leaders[-1]] >> 3 * level))
        leaders.append(leaders[-1][merges[-1].first])
    tables = [root_neighbors(len(clouds))]
    for merge in reversed(merges):
        tables.insert(0, merge.neighbors(tables[0], 3))

    levels = []
    for level, blocks in enumerate(ENCODER_BLOCKS):
        sizes = np.bincount(codes(0)[leaders[level]] >> 3 * bits).tolist()
        orderings = [
            _ordering(np.argsort(codes(curve)[leaders[level]]), device)
            if curve and max(sizes) > WINDOW
            else None
            for curve in (orders[level][block % 4] for block in range(blocks))
        ]
        parent = torch.as_tensor(merges[level].parent, device=device)
        children = torch.as_tensor(merges[level].filled_children(), device=device)
        levels.append(
            Level(neighborhood(tables[level], device), _windows(sizes), orderings, parent, children)
        )
    return Layout(_ordering(sort, device), neighborhood(merges[0].neighbors(tables[1], 5), device), levels)


def _depth(cells: np.ndarray) -> int:
    if cells.ndim != 2 or cells.shape[1] != 3 or not len(cells) or cells.dtype.kind not in "iu":
        raise InvalidData(f"Cells must be V×3 integers with V > 0, but are {cells.shape} {cells.dtype}.")
    if cells.min() < 0 or cells.max() >= 2**curves.MAX_DEPTH:
        raise InvalidData(
            f"Cells must lie from 0 to {2**curves.MAX_DEPTH - 1}, not {cells.min()} to {cells.max()}."
        )
    return int(cells.max()).bit_length()


def _ordering(sort: np.ndarray, device: torch.device) -> Ordering:
    restore = np.empty_like(sort)
    restore[sort] = np.arange(len(sort))
    return Ordering(torch.as_tensor(sort, device=device), torch.as_tensor(restore, device=device))


def _windows(sizes: list[int]) -> list[Windows]:
    """Full windows, then the leftover cells, which attend to their cloud's last `WINDOW` cells."""
    windows, start = [], 0
    for size in sizes:
        split, end = start + size - size % WINDOW, start + size
        if split > start:
            windows.append(Windows(slice(start, split), slice(start, split), size // WINDOW))
        if end > split:
            windows.append(Windows(slice(split, end), slice(max(start, end - WINDOW), end), 1))
        start = end
    return windows
