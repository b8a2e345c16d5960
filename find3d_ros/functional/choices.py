"""Top, middle, bottom, left, right and nth among siblings, as seen when facing them."""

from collections.abc import Sequence

import numpy as np

from find3d_ros.tasks.task import Choice

_AXES = {"left": (0, 1), "right": (0, -1), "top": (1, -1), "bottom": (1, 1), "front": (2, -1), "back": (2, 1)}
"""Per side: the coordinate, and its sign when counting from that side."""
SAME_PLACE = 0.04
"""Metres. Siblings closer than this along a line are level with one another."""


def choose(positions: np.ndarray, sizes: np.ndarray, choices: Sequence[Choice]) -> np.ndarray:
    """Indices of the siblings that meet every choice.

    A vertical choice counts within a sibling's own column and a horizontal one within its own row, so
    "top" alone keeps one sibling per column, and "top left" keeps one.

    Args:
        positions: (N, 3) metres to the right, upwards and towards the viewer.
        sizes: (N, 2) widths and heights. Siblings share a column or a row where these overlap.
    """
    aligned = np.abs(positions[:, None, :2] - positions[None, :, :2]) < 0.4 * (sizes[:, None] + sizes[None])
    rows, columns = aligned[..., 1], aligned[..., 0]
    tallest_stack = (columns & ~rows).sum(axis=1).max() + 1
    has_row = any(choice.side in ("top", "bottom") for choice in choices)
    kept = np.ones(len(positions), bool)
    for choice in choices:
        # "Middle" and a bare "second" count down a stack, and otherwise along a row.
        down = not has_row and tallest_stack >= (3 if choice.side == "middle" else choice.rank)
        axis, sign = _AXES.get(choice.side, _AXES["top" if down else "left"])
        lines = rows if axis == 0 else columns
        if len(choices) == 1 and lines.sum() == len(positions):
            lines = np.ones_like(lines)  # No two are in line, like sockets strewn over a wall.
        before, after = _counts(sign * positions[:, axis], lines, min(SAME_PLACE, 0.4 * sizes.min()))
        if choice.side == "middle":
            kept &= (np.abs(before - after) <= 1) & (before > 0) & (after > 0)
        else:
            kept &= before == choice.rank - 1
        if len(choices) == 1 and (before + after).any():
            kept &= before + after > 0  # A drawer as wide as its chest is not the left one.
    return np.flatnonzero(kept)


def _counts(values: np.ndarray, lines: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """For each sibling, how many distinct places in its line come before it, and how many after."""
    counts = []
    for own, line in zip(values, lines, strict=True):
        ordered = np.sort(values[line])
        starts = ordered[np.diff(ordered, prepend=-np.inf) > tolerance]
        counts.append((np.count_nonzero(starts <= own) - 1, np.count_nonzero(starts > own)))
    before, after = np.array(counts).T
    return before, after
