"""What a planner must avoid: the scene without the thing that the arm is to touch."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from find3d_ros.results import Cloud, Segment


def obstacles(
    scene: Cloud, targets: Sequence[Segment], padding: float, origin: np.ndarray, reach: float, spacing: float
) -> Cloud:
    """The scene's points that are more than `padding` from every target's points and box.

    They lie within `reach` of the (3,) `origin`, and there is one per cube of side `spacing`. All are
    points of the scene: an average could fall back inside the padding.
    """
    rows = np.flatnonzero(np.linalg.norm(scene.points - origin, axis=1) <= reach)
    for target in targets:
        rows = rows[~_touches(scene.points[rows], target, padding)]
    cells = ((scene.points[rows] - origin + reach) / spacing).astype(np.int64)
    keys = np.ravel_multi_index(tuple(cells.T), (int(2 * reach / spacing) + 2,) * 3)
    rows = rows[np.unique(keys, return_index=True)[1]]
    return Cloud(scene.points[rows], scene.colors[rows])


def _touches(points: np.ndarray, target: Segment, padding: float) -> np.ndarray:
    """The box covers what depth missed of a thin handle, and the points what sticks out of the box."""
    beyond_box = np.abs((points - target.center) @ target.pose[:3, :3]) - target.size / 2
    to_box = np.linalg.norm(np.maximum(beyond_box, 0), axis=1)
    to_points = KDTree(target.cloud.points).query(points, distance_upper_bound=2 * padding)[0]
    return np.minimum(to_box, to_points) <= padding
