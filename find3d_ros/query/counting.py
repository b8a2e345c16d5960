"""Top, middle, left, nth and nearest, among siblings that may not be there, or may not have been seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from find3d_ros.graph.calibration import ramp
from find3d_ros.query.lines import tally_lines
from find3d_ros.tasks.task import Choice

_ENDS = {"left": 0, "bottom": 1, "right": 2, "top": 3}
"""Indices into `SIDES`. The axis is the index modulo 2."""
SIBLING_REACH = 6.0
"""Metres: about a room."""


@dataclass(frozen=True, eq=False)
class Siblings:
    """N things of one name."""

    offsets: np.ndarray
    """(N, N, 3) from each to each other: to the right, up, and towards the viewer."""
    sizes: np.ndarray
    """(N, 2) widths and heights."""
    chances: np.ndarray
    """(N, N) that the second is there, and is a sibling of the first."""
    beyond: np.ndarray
    """(N, 4) the chance of one more, just past each side, that is not among them."""
    ranges: np.ndarray
    """(N,) metres from the camera."""
    tiled: bool
    """Whether they are fronts, which only count within their own row or column. Sockets may be strewn."""


def chosen(
    siblings: Siblings, choices: Sequence[Choice], start: str = "left"
) -> tuple[np.ndarray, np.ndarray]:
    """For each sibling, the probability that it meets all choices, and that there was any to choose from.

    A vertical choice counts within a sibling's own column and a horizontal one within its own row, so "top"
    alone keeps one sibling per column, and "top left" keeps one. A bare "second" counts from `start`.
    """
    right, contested = np.ones((2, len(siblings.sizes)))
    has_row = any(choice.side in ("top", "bottom") for choice in choices)
    for choice in choices:
        in_lines = siblings.tiled or len(choices) > 1
        if choice.side in ("middle", "unstated"):  # These count down a stack, and otherwise along a row.
            down, stack, _ = _meets(siblings, "top", choice, True)
            along, _, company = _meets(siblings, start, choice, in_lines)
            is_stack = ramp(stack, 0.3, 0.8) * (not has_row)
            if choice.side == "middle":
                is_neither = (along < 0.1) * ramp(down, 0.3, 0)
                is_stack *= ramp(down, 0, 0.3) * (1 - 0.5 * along) + is_neither
            right *= is_stack * down + (1 - is_stack) * along
            contested *= np.maximum(is_stack, company)
        else:
            meets, lined, company = _meets(siblings, choice.side, choice, in_lines)
            if len(choices) > 1 and choice.rank == 1 and choice.side in _ENDS:
                meets = meets * (1 - (1 - lined) * _outdone(siblings, _ENDS[choice.side]))
            right, contested = right * meets, contested * company
    return right, contested


def _outdone(siblings: Siblings, end: int) -> np.ndarray:
    """The chance of a sibling farther to one side. What is then alone in its line is in no corner."""
    toward = siblings.offsets[..., end % 2] * (1 if end > 1 else -1)
    is_near = np.linalg.norm(siblings.offsets, axis=2) < 3 * siblings.sizes.max(axis=1, keepdims=True)
    return (siblings.chances * is_near * (toward > 0.4 * siblings.sizes[:, end % 2, None])).max(axis=1)


def first_of(distances: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The probability that each of (N,) distances is the least among those that are there."""
    ahead = ramp(distances[:, None] - distances, -0.02, 0.06) * chances
    np.fill_diagonal(ahead, 0)
    return np.prod(1 - ahead, axis=1)


def _meets(
    siblings: Siblings, side: str, choice: Choice, in_lines: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Counting from one side: that each has the rank, that its line has another, and that it was a choice."""
    offsets, sizes, count = siblings.offsets, siblings.sizes, len(siblings.sizes)
    end = _ENDS.get(side)
    if end is None:
        ranges = siblings.ranges - siblings.ranges[:, None]
        toward = {"near": -ranges, "far": ranges, "front": offsets[..., 2], "back": -offsets[..., 2]}[side]
        lines, lengths, ends = np.ones((count, count)), np.full(count, 0.1), np.zeros((count, 2))
        if siblings.tiled:  # Those of one column are equally near.
            toward = toward * (np.abs(offsets[..., 0]) > 0.1)
    else:
        axis = end % 2
        toward, lengths = offsets[..., axis] * (1 if end > 1 else -1), sizes[:, axis]
        breadth = (sizes[:, None, 1 - axis] + sizes[:, 1 - axis]) / 2 + (0 if siblings.tiled else 0.04)
        aside = np.abs(offsets[..., 1 - axis]) / breadth
        lines = ramp(aside, 0.9, 0.6) if in_lines else np.ones((count, count))
        ends = siblings.beyond[:, [end, (end + 2) % 4]]
    tolerances = np.clip(0.3 * lengths, 0.015, 0.05 if end in (1, 3) else 0.08)
    rank, spans = 0 if choice.side == "middle" else choice.rank, lengths * siblings.tiled
    toward, chances, ends = map(np.ascontiguousarray, (toward, siblings.chances * lines, ends))
    ranked, lined, followed = tally_lines(toward, chances, tolerances, spans, ends, rank, in_lines)
    elsewhere = (siblings.chances * (toward < -2 * tolerances[:, None])).max(axis=1)  # In another line.
    return ranked, lined, np.maximum(followed, 0.7 * elsewhere) if choice.rank == 1 else np.ones(count)
