"""Nearest points and normals on a uniform grid. A k-d tree would cost a good part of a query."""

from typing import NamedTuple

import numpy as np
from numba import njit

from find3d_ros.scene.camera import unit

MAX_BINS = 128
"""Along the longest axis."""


class Grid(NamedTuple):
    points: np.ndarray
    """(N, 3), bin after bin, with z running fastest."""
    rows: np.ndarray
    """(N,) their rows in the input."""
    starts: np.ndarray
    """Where each bin begins, and the last ends."""
    origin: np.ndarray
    shape: np.ndarray
    size: float

    @classmethod
    def of(cls, points: np.ndarray, size: float) -> "Grid":
        origin = points.min(axis=0)
        size = max(size, float((points.max(axis=0) - origin).max()) / MAX_BINS)
        bins = ((points - origin) / size).astype(np.int64)
        shape = bins.max(axis=0) + 1
        keys = bins @ (shape[1] * shape[2], shape[2], 1)
        rows = np.argsort(keys, kind="stable")
        starts = np.cumsum(np.bincount(keys + 1, minlength=shape.prod() + 1))
        return cls(points[rows], rows, starts, origin, shape, size)


def nearest(points: np.ndarray, queries: np.ndarray, spacing: float) -> np.ndarray:
    """(Q,) row of the point nearest to each query. `spacing`, a typical gap, affects only the speed."""
    return _nearest(Grid.of(points, spacing), queries)


def estimate_normals(points: np.ndarray, at: np.ndarray, radius: float) -> np.ndarray:
    """(Q, 3) unit normals of planes fitted to the points within `radius`, facing away from the centroid."""
    outward = unit(at - points.mean(axis=0))
    normals = _least_axes(Grid.of(points, radius), at, radius, outward)
    return np.where(normals.any(axis=1, keepdims=True), unit(normals), outward)


@njit(cache=True, inline="always")
def _span(grid: Grid, query: np.ndarray, axis: int, reach: float) -> tuple[int, int]:
    """The bins along one axis that come within `reach` of the query."""
    offset, last = query[axis] - grid.origin[axis], grid.shape[axis] - 1
    low, high = int((offset - reach) / grid.size), int((offset + reach) / grid.size)
    return min(max(low, 0), last), min(max(high, 0), last) + 1


@njit(cache=True, nogil=True, error_model="numpy")
def _nearest(grid: Grid, queries: np.ndarray) -> np.ndarray:
    points, starts = grid.points, grid.starts
    found = np.empty(len(queries), np.int64)
    for index in range(len(queries)):
        query, reach, best, least = queries[index], grid.size / 2, 0, np.inf
        while True:
            low, high = _span(grid, query, 2, reach)
            for x in range(*_span(grid, query, 0, reach)):
                for y in range(*_span(grid, query, 1, reach)):
                    column = (x * grid.shape[1] + y) * grid.shape[2]
                    for row in range(starts[column + low], starts[column + high]):
                        dx, dy, dz = (
                            points[row, 0] - query[0],
                            points[row, 1] - query[1],
                            points[row, 2] - query[2],
                        )
                        distance = dx * dx + dy * dy + dz * dz
                        if distance < least:
                            best, least = row, distance
            if least <= reach * reach:
                break
            reach *= 2
        found[index] = grid.rows[best]
    return found


@njit(cache=True, nogil=True, error_model="numpy")
def _least_axes(grid: Grid, queries: np.ndarray, radius: float, outward: np.ndarray) -> np.ndarray:
    """The direction of least scatter at each query, on the side of `outward`; zero where there is none."""
    points, starts = grid.points, grid.starts
    axes = np.zeros_like(queries)
    for index in range(len(queries)):
        query = queries[index]
        n = sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
        low, high = _span(grid, query, 2, radius)
        for x in range(*_span(grid, query, 0, radius)):
            for y in range(*_span(grid, query, 1, radius)):
                column = (x * grid.shape[1] + y) * grid.shape[2]
                for row in range(starts[column + low], starts[column + high]):
                    dx, dy, dz = (
                        points[row, 0] - query[0],
                        points[row, 1] - query[1],
                        points[row, 2] - query[2],
                    )
                    if dx * dx + dy * dy + dz * dz <= radius * radius:
                        n, sx, sy, sz = n + 1, sx + dx, sy + dy, sz + dz
                        xx, yy, zz = xx + dx * dx, yy + dy * dy, zz + dz * dz
                        xy, xz, yz = xy + dx * dy, xz + dx * dz, yz + dy * dz
        xx, yy, zz = xx - sx * sx / n, yy - sy * sy / n, zz - sz * sz / n
        xy, xz, yz = xy - sx * sy / n, xz - sx * sz / n, yz - sy * sz / n
        # The least axis is the main axis of the adjugate, which repeated squaring brings out.
        a, b, c = yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy
        ab, ac, bc = xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz
        if not a + b + c > 1e-9 * (xx + yy + zz) ** 2:  # The neighbours span no plane.
            continue
        for _ in range(8):
            scale = 1 / (a + b + c) ** 2
            a, b, c, ab, ac, bc = (
                (a * a + ab * ab + ac * ac) * scale,
                (ab * ab + b * b + bc * bc) * scale,
                (ac * ac + bc * bc + c * c) * scale,
                (a * ab + ab * b + ac * bc) * scale,
                (a * ac + ab * bc + ac * c) * scale,
                (ab * ac + b * bc + bc * c) * scale,
            )
        nx, ny, nz = (a, ab, ac) if a >= max(b, c) else (ab, b, bc) if b >= c else (ac, bc, c)
        sign = 1.0 if nx * outward[index, 0] + ny * outward[index, 1] + nz * outward[index, 2] >= 0 else -1.0
        axes[index, 0], axes[index, 1], axes[index, 2] = sign * nx, sign * ny, sign * nz
    return axes
