"""A square picture of an object, with the place of each of its sites in it."""

from dataclasses import dataclass

import numpy as np

from find3d_ros.scene.camera import Camera, transform

PHOTO_SIZE = 512
SEGMENTER_SIDE = 384


@dataclass(frozen=True, eq=False)
class Photo:
    image: np.ndarray
    """(S, S, 3) uint8 RGB."""
    rows: np.ndarray
    """(M,) the sites that it shows."""
    pixels: np.ndarray
    """(M, 2) their x and y, from 0 to 1 across the image."""


def visible(
    points: np.ndarray, depth: np.ndarray, camera: Camera, world_from_camera: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and (M, 2) pixels of the points in view that lie at most `tolerance` behind the depth image."""
    local = transform(np.linalg.inv(world_from_camera), points)
    pixels = camera.project(local)
    rows = np.flatnonzero(camera.contains(pixels))
    x, y = pixels[rows].round().astype(int).T
    rows = rows[(depth[y, x] <= 0) | (local[rows, 2] <= depth[y, x] + tolerance)]
    return rows, pixels[rows]
