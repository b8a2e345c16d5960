"""Data association: observations are of one thing if each lies inside the other's box, at its depth."""

from collections.abc import Sequence

import numba
import numpy as np

from find3d_ros.graph.observation import Observation

POSE_ERROR = 0.03
"""Metres by which two views of one point may disagree."""
GUESS_ERROR = 0.12
"""The same, where an observation's depth is that of its surroundings."""

FRUSTUM = np.dtype(
    [
        ("keyframe", np.int64),
        ("projection", float, (3, 4)),
        ("box", float, 4),
        ("focal", float, 2),
        ("center", float, 3),
        ("depth", float),
        ("error", float),
        ("reach", float),
        ("spread", float),  # What `reach` gains with each metre of range.
    ]
)
"""An observation for compiled loops. `box` and `focal` are in image sides, as in `Keyframe.projection`."""


def frustums(observations: Sequence[Observation]) -> np.ndarray:
    keyframes = [observation.keyframe for observation in observations]
    found = np.zeros(len(observations), FRUSTUM)
    cameras = np.array([(c.width, c.height, c.fx, c.fy) for c in (keyframe.camera for keyframe in keyframes)])
    found["keyframe"] = [keyframe.id for keyframe in keyframes]
    found["projection"] = [keyframe.projection for keyframe in keyframes]
    found["box"] = (np.array([each.box for each in observations]) + 0.5) / np.tile(cameras[:, :2], 2)
    found["focal"] = cameras[:, 2:] / cameras[:, :2]
    found["center"] = [observation.center for observation in observations]
    found["depth"] = [observation.depth for observation in observations]
    found["error"] = [POSE_ERROR if observation.measured else GUESS_ERROR for observation in observations]
    found["reach"] = 0.6 * np.array([observation.side for observation in observations]) + 3 * found["error"]
    found["spread"] = 0.05
    return found


def associate(observations: Sequence[Observation]) -> list[list[int]]:
    """Indices of each thing's observations, one per keyframe. Earlier ones choose their partners first."""
    groups: dict[int, list[int]] = {}
    for seed, row in _associate(frustums(observations), np.stack([each.points for each in observations])):
        groups.setdefault(seed, []).append(row)
    return list(groups.values())


@numba.njit(cache=True, nogil=True)
def tally(views: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of (N, 3) points, how many of the frustums hold it, and how many of their images."""
    inside, in_view = np.zeros(len(points)), np.zeros(len(points))
    for view in views:
        for index in range(len(points)):
            held, seen = _test(view, points[index], 0.5)
            inside[index] += held
            in_view[index] += seen
    return inside, in_view


@numba.njit(cache=True, nogil=True)
def _associate(views: np.ndarray, points: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of a group's first observation and each of its members."""
    by_x = np.argsort(views["center"][:, 0])
    xs, widest = views["center"][by_x, 0], views["reach"].max()
    free, pairs = np.ones(len(views), np.bool_), []
    for seed in range(len(views)):
        if not free[seed]:
            continue
        own, matches = views[seed], [(-2.0, seed)]
        x, y, z = own["center"]
        low, high = np.searchsorted(xs, np.array([x - own["reach"] - widest, x + own["reach"] + widest]))
        for row in by_x[low:high]:
            other = views[row]
            a, b, c = other["center"]
            is_near = (a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2 < (own["reach"] + other["reach"]) ** 2
            if is_near and free[row] and row != seed:
                match = min(_share(other, points[seed]), _share(own, points[row]))
                if match > 0.5:
                    matches.append((-match, row))
        chosen = {own["keyframe"]: seed}
        for _, row in sorted(matches):
            first = chosen.setdefault(views[row]["keyframe"], row)
            if first == row:
                pairs.append((seed, row))
            # Two boxes apart in one photo are two things, such as the knobs of a double door.
            one, two = views[first]["box"], views[row]["box"]
            free[row] = one[0] >= two[2] or two[0] >= one[2] or one[1] >= two[3] or two[1] >= one[3]
    return pairs


@numba.njit(cache=True, nogil=True)
def _share(view: np.void, points: np.ndarray) -> float:
    """Of the points in the image, the share inside the frustum; low if hardly any are in the image."""
    inside = in_view = 0
    for point in points:
        held, seen = _test(view, point, 1.0)
        inside, in_view = inside + held, in_view + seen
    return inside / max(in_view, 0.25 * len(points))


@numba.njit(cache=True, nogil=True)
def _test(view: np.void, point: np.ndarray, slack: float) -> tuple[bool, bool]:
    """Whether a point is inside the frustum, give or take `slack` times its error, and inside the image."""
    m, (a, b, c), box = view["projection"], point, view["box"]
    z = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
    x = m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]
    y = m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]
    if not (0 < x < z and 0 < y < z):
        return False, False
    pad_x, pad_y = slack * view["error"] * view["focal"][0], slack * view["error"] * view["focal"][1]
    in_box = box[0] * z - pad_x < x < box[2] * z + pad_x and box[1] * z - pad_y < y < box[3] * z + pad_y
    return in_box and abs(z - view["depth"]) < view["reach"] + view["spread"] * z, True
