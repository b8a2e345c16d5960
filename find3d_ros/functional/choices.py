"""Top, middle, bottom, left, right and nth among siblings, as seen when facing them."""

from collections.abc import Sequence

import numpy as np

from find3d_ros.tasks.task import Choice

_AXES = {"left": (0, 1), "right": (0, -1), "top": (1, -1), "bottom": (1, 1), "front": (2, -1), "back": (2, 1)}
"""Per side: the coordinate, and its sign when counting from that side."""


def choose(positions: np.ndarray, sizes: np.ndarray, choices: Sequence[Choice]) -> np.ndarray:
    """Indices of the siblings that meet every choice.

    A vertical choice counts within a sibling's own column and a horizontal one within its own row, so
    "top" alone keeps one sibling per column, and "top left" keeps one.

    Args:
        positions: (N, 3) metres to the right, upwards and towards the viewer.
        sizes: (N, 2) widths and heights. Siblings share a column or a row where these overlap.
    """
    offsets = np.abs(positions[:, None, :2] - positions[None, :, :2])
    aligned = offsets < 0.4 * (sizes[:, None] + sizes[None])
    lines = (aligned[..., 1], aligned[..., 0], aligned[..., 0])  # Rows, columns, and files front to back.
    kept = np.ones(len(positions), bool)
    named = {_AXES[choice.side][0] for choice in choices if choice.side in _AXES}
    for choice in choices:
        if choice.side in _AXES:
            axis, sign = _AXES[choice.side]
        else:  # "Middle" and a bare "second" count down a stack, and otherwise along a row.
            stacked = (lines[1] & ~lines[0]).sum(axis=1).max() >= (
                2 if choice.side == "middle" else choice.rank - 1
            )
            axis, sign = (1, -1) if stacked and 1 not in named else (0, 1)
        # Siblings that share no line with another, like sockets strewn over a wall, are counted all together.
        line = (
            lines[axis]
            if lines[axis].sum() > len(positions) or len(choices) > 1
            else np.ones_like(lines[axis])
        )
        before, after = _counts(sign * positions[:, axis], line, 0.3 * sizes[:, min(axis, 1)].min())
        if choice.side == "middle":
            kept &= (np.abs(before - after) <= 1) & (before > 0) & (after > 0)
        else:
            has_rival = (before + after > 0) | (line.sum() == len(positions)) | (len(choices) > 1)
            kept &= (before == choice.rank - 1) & (has_rival | ~(before + after).any())
    return np.flatnonzero(kept)


def _counts(values: np.ndarray, line: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """For each sibling, how many distinct places in its line come before it, and how many after."""
    counts = []
    for own, others in zip(values, line, strict=True):
        ordered = np.sort(values[others])
        starts = ordered[np.diff(ordered, prepend=-np.inf) > tolerance]
        counts.append((np.count_nonzero(starts <= own) - 1, np.count_nonzero(starts > own)))
    before, after = np.array(counts).T
    return before, after
