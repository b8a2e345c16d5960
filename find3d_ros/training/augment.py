"""Find3D's augmentations, from an object to the network's input."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from find3d_ros.parts.network.preprocess import SAMPLES, normalize, point_features, voxelize
from find3d_ros.parts.shape import Shape

SCALES = (0.9, 1.1)
JITTER, MAX_JITTER = 0.005, 0.02
CONTRAST_CHANCE, SHIFT_CHANCE, NOISE_CHANCE = 0.2, 0.95, 0.95
COLOR_SHIFT = COLOR_NOISE = 0.05


def augment(shape: Shape, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(V, 3) cells, their (V, 6) features, and the (V,) point that stands for each.

    The object is turned before it is normalised, as a query's object is. The authors turn it afterwards,
    which leaves its normals in another frame than its points, a different one each time.
    """
    count = len(shape.points)
    drawn = rng.permutation(count) if count == SAMPLES else rng.integers(count, size=SAMPLES)
    turn = Rotation.from_euler("zxy", rng.uniform(-np.pi, np.pi, 3)).as_matrix()
    turn[:2] *= rng.choice([-1, 1], (2, 1))
    points = normalize(shape.points[drawn] @ turn.T, on_floor=True) * rng.uniform(*SCALES)
    cells, kept = voxelize(points + rng.normal(0, JITTER, points.shape).clip(-MAX_JITTER, MAX_JITTER))
    kept = drawn[kept]
    colors = recolor(shape.cloud.colors[kept] / 255, rng)
    return cells, point_features(colors, np.asarray(shape.normals)[kept] @ turn.T), kept


def recolor(colors: np.ndarray, rng: Generator) -> np.ndarray:
    """(V, 3) colours from 0 to 1."""
    if rng.random() < CONTRAST_CHANCE:
        low, spread = colors.min(axis=0), np.ptp(colors, axis=0)
        stretched = np.divide(colors - low, spread, out=colors.copy(), where=spread > 0)
        colors = colors + rng.random() * (stretched - colors)
    if rng.random() < SHIFT_CHANCE:
        colors = (colors + rng.uniform(-COLOR_SHIFT, COLOR_SHIFT, 3)).clip(0, 1)
    if rng.random() < NOISE_CHANCE:
        colors = (colors + rng.normal(0, COLOR_NOISE, colors.shape)).clip(0, 1)
    return colors
