"""How much light reaches each pixel: soft shadows from depth maps, and screen-space ambient occlusion.

Each pixel takes a few samples, from a pattern that repeats every 3×3 pixels. Averaging over 3×3 pixels
afterwards gives each the whole pattern, and leaves no noise.
"""

import math

import cv2
import numpy as np
from numba import njit

from find3d_ros.scene.camera import Camera


def _spiral(taps: int, power: float) -> np.ndarray:
    """(9, taps, 2) points in the unit disc, at radii that grow with `power`."""
    order = np.arange(9 * taps).reshape(taps, 9).T
    angle, radius = order * np.pi * (3 - math.sqrt(5)), ((order + 0.5) / order.size) ** power
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1).copy()


AMBIENT_TAPS, SHADOW_TAPS = _spiral(6, 1.6), _spiral(2, 0.6)


def openness(
    depth: np.ndarray,
    face: np.ndarray,
    normals: np.ndarray,
    camera: Camera,
    shadow_maps: np.ndarray,
    maps_from_camera: np.ndarray,
    size: float,
) -> np.ndarray:
    """(H, W, 1 + L) shares of the ambient light and of each of L lights that arrive.

    `normals` (F, 3) are in the optical frame. `maps_from_camera` (L, 3, 4) project into the inverse-depth
    `shadow_maps` (L, N, N). `size` is the radius of the scene, which sets how far shadows spread.
    """
    shares = np.ones((*depth.shape, 1 + len(shadow_maps)), np.float32)
    lens = (float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy))
    _sample(depth, face, normals, lens, shadow_maps, maps_from_camera, size, shares)
    return cv2.blur(shares, (3, 3)).reshape(shares.shape)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sample(
    depth: np.ndarray,
    face: np.ndarray,
    normals: np.ndarray,
    lens: tuple[float, float, float, float],
    maps: np.ndarray,
    maps_from_camera: np.ndarray,
    size: float,
    shares: np.ndarray,
) -> None:
    fx, fy, cx, cy = lens
    height, width = depth.shape
    reach, penumbra, lift = 0.09 * size, 0.006 * size, 0.0016 * size
    for row in range(height):
        for column in range(width):
            index, z, turn = face[row, column], depth[row, column], row % 3 * 3 + column % 3
            if index < 0:
                continue
            x, y = (column - cx) / fx * z, (row - cy) / fy * z
            nx, ny, nz = normals[index, 0], normals[index, 1], normals[index, 2]
            if nx * x + ny * y + nz * z > 0:
                nx, ny, nz = -nx, -ny, -nz

            hidden, radius = 0.0, min(reach * fx / z, height / 4)
            for tap in range(AMBIENT_TAPS.shape[1]):
                u = min(max(int(column + 0.5 + radius * AMBIENT_TAPS[turn, tap, 0]), 0), width - 1)
                v = min(max(int(row + 0.5 + radius * AMBIENT_TAPS[turn, tap, 1]), 0), height - 1)
                other = depth[v, u]
                dx, dy, dz = (u - cx) / fx * other - x, (v - cy) / fy * other - y, other - z
                distance = math.sqrt(dx * dx + dy * dy + dz * dz) + 1e-9
                elevation = (dx * nx + dy * ny + dz * nz) / distance
                hidden += max(elevation - 0.05, 0.0) * max(1 - distance / (1.5 * reach), 0.0)
            shares[row, column, 0] = max(1 - 2.0 * hidden / AMBIENT_TAPS.shape[1], 0.1)

            # Taps lie in the surface's own plane, so that a slanted surface does not shade itself.
            tx, ty, tz = (nz, 0.0, -nx) if abs(ny) < 0.9 else (0.0, nz, -ny)
            stretch = penumbra / math.sqrt(tx * tx + ty * ty + tz * tz + 1e-12)
            for tap in range(SHADOW_TAPS.shape[1]):
                s, t = stretch * SHADOW_TAPS[turn, tap, 0], stretch * SHADOW_TAPS[turn, tap, 1]
                px = x + lift * nx + s * tx + t * (ny * tz - nz * ty)
                py = y + lift * ny + s * ty + t * (nz * tx - nx * tz)
                pz = z + lift * nz + s * tz + t * (nx * ty - ny * tx)
                for light in range(len(maps)):
                    m, last = maps_from_camera[light], maps.shape[1] - 1
                    near = 1 / (m[2, 0] * px + m[2, 1] * py + m[2, 2] * pz + m[2, 3])
                    u = int((m[0, 0] * px + m[0, 1] * py + m[0, 2] * pz + m[0, 3]) * near + 0.5)
                    v = int((m[1, 0] * px + m[1, 1] * py + m[1, 2] * pz + m[1, 3]) * near + 0.5)
                    if maps[light, min(max(v, 0), last), min(max(u, 0), last)] > near:
                        shares[row, column, 1 + light] -= 1 / SHADOW_TAPS.shape[1]
