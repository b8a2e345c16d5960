"""A point cloud as a mesh of small discs, which the renderer can light like any surface."""

import numpy as np
from scipy.spatial import KDTree

from find3d_ros.rendering.mesh import Material, Mesh
from find3d_ros.scene.camera import unit

NEIGHBORS = 6
"""A disc that reaches its sixth neighbour leaves a gap in about one place of 400, on a random sample."""
FAN = np.array([(0, 2, 4), (0, 1, 2), (2, 3, 4), (4, 5, 0)])
"""A hexagon's triangles."""


def splat(points: np.ndarray, colors: np.ndarray, normals: np.ndarray) -> Mesh:
    """Hexagons across (N, 3) unit `normals`, with uint8 `colors`, just wide enough to close the surface."""
    reach = KDTree(points).query(points, [NEIGHBORS + 1])[0]
    radii = np.minimum(reach, 1.5 * np.median(reach))  # A stray point must not become a plate.
    first = unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    angles = np.arange(6)[:, None, None] * np.pi / 3
    corners = points + radii * (np.cos(angles) * first + np.sin(angles) * np.cross(normals, first))
    faces = FAN + 6 * np.arange(len(points))[:, None, None]
    return Mesh(
        corners.swapaxes(0, 1).reshape(-1, 3),
        faces.reshape(-1, 3),
        Material((1, 1, 1), gloss=0),
        colors=np.repeat(colors, 6, axis=0),
    )
