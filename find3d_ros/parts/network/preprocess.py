"""From an object's points to the network's input, step for step as Find3D's authors do it."""

from dataclasses import dataclass

import numpy as np

from find3d_ros.parts.neighbors import estimate_normals, nearest
from find3d_ros.parts.shape import Shape

EXTENT = 0.75
CELL_SIZE = 0.02
SAMPLES = 5000
"""The density that the network was trained at."""
NORMAL_RADIUS = 0.1 * EXTENT


@dataclass(frozen=True, eq=False)
class Voxels:
    cells: np.ndarray
    """(V, 3) int64."""
    features: np.ndarray
    """(V, 6) float32: colour from −1 to 1, then the normal."""
    kept: np.ndarray
    """(V,) the point that stands for each cell."""
    nearest: np.ndarray
    """(N,) for each point, the row of the kept point nearest to it, which may lie in another cell."""


def prepare(shape: Shape) -> Voxels:
    """The authors draw points at random; here the draw has a fixed seed."""
    points = normalize(shape.points)
    count = len(points)
    drawn = np.arange(count) if count == SAMPLES else np.random.default_rng(0).integers(count, size=SAMPLES)
    cells, kept = voxelize(points[drawn])
    kept = drawn[kept]
    if shape.normals is None:
        normals = _remap(estimate_normals(points[drawn], points[kept], NORMAL_RADIUS))
    else:
        normals = shape.normals[kept]
    colors = None if shape.colors is None else shape.colors[kept] / 255
    return Voxels(
        cells, point_features(colors, normals), kept, nearest(points[kept], points, 2.5 * CELL_SIZE)
    )


def normalize(points: np.ndarray, on_floor: bool = False) -> np.ndarray:
    """(N, 3) points in the network's frame. Normals are not mapped along; they were not in training either.

    Training and the benchmarks put the lowest point `on_floor`. The authors' demo lifts it half-way.
    """
    axes = np.ascontiguousarray(_remap(points).T, np.float64)  # Reductions are far faster along rows.
    mean, low, high = axes.mean(axis=1), axes.min(axis=1), axes.max(axis=1)
    origin = (low + high) / 2
    origin[2] = low[2] if on_floor else (low[2] + mean[2]) / 2
    axes -= origin[:, None]
    axes *= EXTENT / np.maximum(high - mean, mean - low).max()
    return np.ascontiguousarray(axes.T)


def voxelize(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (V, 3) occupied cells of normalised points, and the (V,) first point in each."""
    cells = np.floor(points / CELL_SIZE).astype(np.int64)
    cells -= cells.min(axis=0)
    _, kept = np.unique(cells @ (1 << 40, 1 << 20, 1), return_index=True)
    return cells[kept], kept


def point_features(colors: np.ndarray | None, normals: np.ndarray) -> np.ndarray:
    """(V, 6) float32 from colours in 0..1. No colour counts as grey."""
    return np.hstack([np.zeros_like(normals) if colors is None else 2 * colors - 1, normals]).astype(
        np.float32
    )


def _remap(vectors: np.ndarray) -> np.ndarray:
    """(x, y, z) to (−x, z, y), which is its own inverse."""
    return np.stack([-vectors[:, 0], vectors[:, 2], vectors[:, 1]]).T
