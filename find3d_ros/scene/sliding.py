"""Fronts that have slid out.

Nobody sees through the place where a drawer's front was, because the drawer now fills it. What gives the
move away is a new surface straight before the old one. Following the old surface's normal, and not the line
of sight, spares the drawer below, which is only hidden.
"""

from dataclasses import replace

import cv2
import numba
import numpy as np

from find3d_ros.scene.glance import Glance

MAX_SLIDE = 0.4
"""Metres. A new surface farther out than this only hides the old one."""
STEP = 0.02
HANDLE = 0.03
"""Half the width of what stands on a front, and moves with it."""


def slid(old: Glance, doubted: np.ndarray, new: Glance, appeared: np.ndarray) -> np.ndarray:
    """The `doubted` pixels of `old` that have one of the pixels `appeared` of `new` straight before them."""
    panels = replace(old, depth=cv2.morphologyEx(old.depth, cv2.MORPH_CLOSE, old.disc(HANDLE, doubted)))
    return _march(*panels.against(replace(new, depth=new.depth * (appeared > 0))), doubted)


@numba.njit(cache=True, nogil=True)
def _march(
    depth: np.ndarray,
    source: np.ndarray,
    pose: np.ndarray,
    other: np.ndarray,
    target: np.ndarray,
    doubted: np.ndarray,
) -> np.ndarray:
    def point(v: int, u: int) -> tuple[float, float, float]:
        x, y, d = (u - source[2]) / source[0], (v - source[3]) / source[1], depth[v, u]
        return (
            (pose[0, 0] * x + pose[0, 1] * y + pose[0, 2]) * d + pose[0, 3],
            (pose[1, 0] * x + pose[1, 1] * y + pose[1, 2]) * d + pose[1, 3],
            (pose[2, 0] * x + pose[2, 1] * y + pose[2, 2]) * d + pose[2, 3],
        )

    def span(v0: int, u0: int, v1: int, u1: int) -> tuple[float, float, float]:
        a, b = point(v0, u0), point(v1, u1)
        return b[0] - a[0], b[1] - a[1], b[2] - a[2]

    found = np.zeros(depth.shape, np.bool_)
    for v in range(depth.shape[0]):
        top, bottom = max(v - 2, 0), min(v + 2, depth.shape[0] - 1)
        for u in range(depth.shape[1]):
            left, right = max(u - 2, 0), min(u + 2, depth.shape[1] - 1)
            nearest = min(depth[v, u], depth[top, u], depth[bottom, u], depth[v, left], depth[v, right])
            if not doubted[v, u] or nearest <= 0:
                continue
            a, b = span(top, u, bottom, u), span(v, left, v, right)
            normal = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
            scale = STEP / max(np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2), 1e-12)
            x, y, z = point(v, u)
            for _ in range(round(MAX_SLIDE / STEP)):
                x, y, z = x + scale * normal[0], y + scale * normal[1], z + scale * normal[2]
                if z < 2 * STEP:
                    continue
                i, j = y / z * target[1] + target[3] + 0.5, x / z * target[0] + target[2] + 0.5
                if (
                    0 <= i < other.shape[0]
                    and 0 <= j < other.shape[1]
                    and abs(other[int(i), int(j)] - z) < STEP
                ):
                    found[v, u] = True
                    break
    return found
