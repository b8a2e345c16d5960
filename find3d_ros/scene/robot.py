"""Which pixels show the robot itself."""

import cv2
import numba
import numpy as np

from find3d_ros.scene.camera import Camera, transform

RIM = 1 / 160
"""Of the image's width. Readings this near the robot's outline mix it with what lies behind."""


def robot_pixels(
    depth: np.ndarray, camera: Camera, capsules: np.ndarray, min_depth: float, pose: np.ndarray
) -> np.ndarray:
    """(h, w) bool, for depth in metres taken from `pose` in the frame of `capsules` (see `Frame.robot`).

    Whatever is within `min_depth` counts as the robot: a gripper, or what it holds. So does a pixel without
    a reading that looks at a capsule, since an arm is often too near or too dark to be measured.
    """
    found = (depth > 0) & (depth <= min_depth)
    for capsule in capsules:
        start, end = transform(np.linalg.inv(pose), capsule[:6].reshape(2, 3))
        _mark(depth, camera.intrinsics, start, end - start, capsule[6], found)
    if not found.any():
        return found
    side = 2 * round(RIM * camera.width) + 1
    return cv2.dilate(found.view(np.uint8), np.ones((side, side), np.uint8)) > 0


@numba.njit(cache=True, nogil=True)
def _mark(
    depth: np.ndarray,
    intrinsics: np.ndarray,
    start: np.ndarray,
    axis: np.ndarray,
    radius: float,
    found: np.ndarray,
) -> None:
    length2, start2, offset = max((axis * axis).sum(), 1e-12), (start * start).sum(), (start * axis).sum()
    # From inside a capsule every ray hits it, which says nothing.
    share = min(max(-offset / length2, 0.0), 1.0)
    outside = start2 + share * (2 * offset + share * length2) > radius**2
    for v in range(depth.shape[0]):
        y = (v - intrinsics[3]) / intrinsics[1]
        for u in range(depth.shape[1]):
            x, d = (u - intrinsics[2]) / intrinsics[0], float(depth[v, u])
            ray2 = x * x + y * y + 1
            along, towards = x * axis[0] + y * axis[1] + axis[2], x * start[0] + y * start[1] + start[2]
            if not 0 < d < np.inf:
                if not outside:
                    continue
                # Try the ray where it passes nearest to the axis.
                share = (towards * along - offset * ray2) / max(length2 * ray2 - along * along, 1e-12)
                d = max((towards + min(max(share, 0.0), 1.0) * along) / ray2, 0.0)
            share = min(max((d * along - offset) / length2, 0.0), 1.0)
            nearest2 = start2 + share * (2 * offset + share * length2)
            if d * d * ray2 - 2 * d * (towards + share * along) + nearest2 <= radius**2:
                found[v, u] = True
