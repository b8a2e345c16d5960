"""Parents, children and neighbours of occupied cells, found by indexing alone."""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np


@dataclass(frozen=True, eq=False)
class Merge:
    """How the V cells of one level, in z-order, merge 2×2×2 into the P cells of the next."""

    parent: np.ndarray
    """(V,) row of each cell's parent."""
    octant: np.ndarray
    """(V,) place of each cell in its parent, 0 to 7."""
    first: np.ndarray
    """(P,) row of each parent's first child."""
    children: np.ndarray
    """(P + 1, 8) rows by octant; V where there is none. The last row stands for an empty parent."""

    @classmethod
    def of(cls, codes: np.ndarray) -> "Merge":
        """From (V,) sorted z-order codes."""
        starts = np.diff(codes >> 3, prepend=-1) != 0
        parent, octant, first = np.cumsum(starts) - 1, codes & 7, np.flatnonzero(starts)
        children = np.full((len(first) + 1, 8), len(codes), np.int32)
        children[parent, octant] = np.arange(len(codes))
        return cls(parent, octant, first, children)

    def filled_children(self) -> np.ndarray:
        """(P, 8) with the first child standing in for the missing ones, which leaves a maximum as it is."""
        return np.where(self.children[:-1] < len(self.parent), self.children[:-1], self.first[:, None])

    def neighbors(self, parent_neighbors: np.ndarray, size: int) -> np.ndarray:
        """(V, size³) rows of the cells around each cell, V for an empty one. `size` is 3 or 5.

        Every such neighbour is a child of one of the (P, 27) `parent_neighbors`.
        """
        cousins = self.children.take(parent_neighbors, axis=0).reshape(-1, 27 * 8)
        rows = np.empty((len(self.parent), size**3), np.int32)
        for octant, columns in enumerate(_cousin_columns(size)):
            members = self.octant == octant
            rows[members] = cousins[self.parent[members]].take(columns, axis=1)
        return rows


def root_neighbors(count: int) -> np.ndarray:
    """(count, 27) table of cells that each hold a whole cloud, and so touch only themselves."""
    rows = np.full((count, 27), count, np.int32)
    rows[:, 13] = np.arange(count)
    return rows


@cache
def _cousin_columns(size: int) -> np.ndarray:
    """(8, size³): for a cell's octant and a kernel tap, 8 × the parent's tap + the neighbour's octant."""
    octants = np.array(list(itertools.product(range(2), repeat=3)))
    taps = np.array(list(itertools.product(range(size), repeat=3))) - size // 2
    reached = octants[:, None] + taps
    return ((reached >> 1) + 1) @ (72, 24, 8) + (reached & 1) @ (4, 2, 1)
