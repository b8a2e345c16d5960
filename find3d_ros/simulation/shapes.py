"""The few solids that everything is modelled from. Metres; textures repeat once a metre."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from find3d_ros.rendering import Material, Mesh
from find3d_ros.scene.camera import pose_matrix, unit

Span = tuple[float, float]


def pose(x: float = 0, y: float = 0, z: float = 0, yaw: float = 0, tilt: float = 0) -> np.ndarray:
    """A turn about x by `tilt` degrees, then about z by `yaw` degrees, then a shift."""
    return pose_matrix(np.array([x, y, z]), Rotation.from_euler("xz", [tilt, yaw], degrees=True))


def moved(meshes: Iterable[Mesh], new_from_old: np.ndarray) -> list[Mesh]:
    return [mesh.moved(new_from_old) for mesh in meshes]


def bounds(meshes: Iterable[Mesh]) -> np.ndarray:
    """(2, 3) lowest and highest corner."""
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    return np.stack([vertices.min(axis=0), vertices.max(axis=0)])


def around(centre: float, size: float) -> Span:
    return centre - size / 2, centre + size / 2


def box(x: Span, y: Span, z: Span, material: Material, radius: float = 0.002) -> Mesh:
    """A box whose edges are rounded, so that they catch the light."""
    low, high = np.sort([x, y, z]).T
    radius = min(radius, 0.499 * (high - low).min())
    inset = radius * (np.array([0, 0.45, 1]) if radius > 0.005 else np.array([0, 1]))
    ticks = [np.concatenate([a + inset, b - inset[::-1]]) for a, b in zip(low, high, strict=True)]
    count, sides, uv = len(ticks[0]), [], []
    for normal, across in enumerate([(1, 2), (0, 2), (0, 1)]):
        grid = np.stack(np.meshgrid(*(ticks[axis] for axis in across), indexing="ij"), -1).reshape(-1, 2)
        sides += [np.insert(grid, normal, level, axis=1) for level in (low[normal], high[normal])]
        uv += [grid, grid]
    points = np.concatenate(sides)
    core = points.clip(low + radius, high - radius)
    normals = unit(points - core)
    faces = np.concatenate([_grid_faces(count, count) + side * count**2 for side in range(6)])
    return Mesh(core + radius * normals, faces, material, normals, np.concatenate(uv))


def panel(x: Span, y: float, z: Span, material: Material) -> Mesh:
    """An upright rectangle that shows its whole texture once."""
    corners = np.array([(across, y, up) for across in x for up in z])
    return Mesh(corners, _grid_faces(2, 2), material, uv=np.array([(0.0, 0), (0, 1), (1, 0), (1, 1)]))


def sheet(grid: np.ndarray, material: Material) -> Mesh:
    """A smooth surface through (A, B, 3) points. A repeated row makes a sharp edge."""
    normals = unit(np.cross(np.gradient(grid, axis=0), np.gradient(grid, axis=1))).reshape(-1, 3)
    points = grid.reshape(-1, 3)
    return Mesh(points, _grid_faces(*grid.shape[:2]), material, normals, points[:, [2, 0]])


def lathe(profile: ArrayLike, material: Material, sections: int = 28) -> Mesh:
    """A profile of (radius, z) points, turned about the z axis."""
    radius, z = np.asarray(profile, float).T[..., None]
    angle = np.linspace(0, 2 * np.pi, sections + 1)
    return sheet(np.stack([radius * np.cos(angle), radius * np.sin(angle), z + 0 * angle], -1), material)


def disc(radius: float, height: float, material: Material) -> Mesh:
    """A cylinder that stands on the origin."""
    return lathe([(0, 0), *[(radius, 0)] * 2, *[(radius, height)] * 2, (0, height)], material)


def tube(path: ArrayLike, radius: ArrayLike, material: Material) -> Mesh:
    """A closed rod along (N, 3) points that lie in one plane, with one radius or one per point."""
    points = np.asarray(path, float)
    across = np.linalg.svd(points - points.mean(axis=0))[2][2]
    beside = np.cross(unit(np.gradient(points, axis=0)), across)
    angle = np.linspace(0, 2 * np.pi, 13)[:, None]
    rings = points[:, None] + np.reshape(radius, (-1, 1, 1)) * (
        np.cos(angle) * across + np.sin(angle) * beside[:, None]
    )
    start, end = (np.broadcast_to(points[i], rings[:1].shape) for i in (0, -1))
    return sheet(np.concatenate([start, rings[:1], rings, rings[-1:], end]), material)


def rounded(corners: ArrayLike, passes: int = 3) -> np.ndarray:
    """A polyline with its corners cut off (Chaikin, 1974) and its ends kept."""
    points = np.asarray(corners, float)
    for _ in range(passes):
        cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.concatenate([points[:1], cuts.reshape(-1, points.shape[1])[1:-1], points[-1:]])
    return points


def _grid_faces(rows: int, columns: int) -> np.ndarray:
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1, 1)
    return (first + np.array([[0, columns, columns + 1], [0, columns + 1, 1]])).reshape(-1, 3)
