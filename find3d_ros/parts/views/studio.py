"""Renders of an object whose orientation is unknown."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from find3d_ros.models.embedder import Embedder
from find3d_ros.parts.shape import Shape
from find3d_ros.parts.views.photo import PHOTO_SIZE, Photo, visible
from find3d_ros.parts.views.surface import Surface, steady_sample
from find3d_ros.rendering import Renderer, look_at
from find3d_ros.rendering.splats import splat
from find3d_ros.scene.camera import Camera, transform

DISTANCE = 4.0
"""In object radii."""
FILL = 0.85
"""Share of the picture that the object spans."""
WHITE, SLATE = (1.0, 1.0, 1.0), (0.45, 0.48, 0.52)
"""Backgrounds for dark objects and for pale ones."""
VIEWPOINTS = ((35, 25), (125, 25), (215, 25), (305, 25), (80, -20), (260, -20))
"""Azimuth and elevation in degrees: four corners from above, and two sides from below."""
GLANCES, GLANCE_SIZE = VIEWPOINTS[0:4:2], 224
AXIS_PROBES = 2000
UPRIGHT = "a photo of a {}"
TOPPLED = ("an upside down {}", "a {} lying on its side", "the underside of a {}")


def main_axes(normals: np.ndarray) -> np.ndarray:
    """(3, 3) rotation whose columns are the directions that most of the surface faces or runs along.

    It maximises the sum of (normal · axis)⁴. Made things stand on one of those axes.
    """
    normals = normals[:: max(len(normals) // AXIS_PROBES, 1)].astype(np.float64)
    frames = Rotation.from_quat(np.random.default_rng(0).normal(size=(8, 4))).as_matrix()
    for _ in range(40):
        cosines = normals @ frames
        left, _, right = np.linalg.svd(normals.T @ (cosines * cosines * cosines))
        frames = left @ right
    best = frames[np.square(np.square(normals @ frames)).sum(axis=(1, 2)).argmax()]
    return best * np.linalg.det(best)


def _steady_axes(surface: Surface) -> np.ndarray:
    """A cloud's main axes, in an order that a few more points do not change, since cameras follow it."""
    axes = main_axes(surface.normals[steady_sample(surface.points, AXIS_PROBES)])
    orders = axes @ Rotation.create_group("O").as_matrix()
    return orders[np.trace(orders, axis1=1, axis2=2).argmax()]


class Studio:
    """Photographs an object's meshes, or splats of its points."""

    def __init__(self, shape: Shape, surface: Surface) -> None:
        meshes = shape.meshes or [splat(surface.points, surface.colors, surface.normals)]
        background = SLATE if surface.colors.mean() > 180 else WHITE
        self._renderer = Renderer(meshes, ambient=0.35, background=background)
        self._points = surface.points
        self._axes = main_axes(surface.normals) if shape.meshes else _steady_axes(surface)
        self.sides = np.vstack([self._axes.T, -self._axes.T])
        """(6, 3) the main axes, and then their opposites."""
        self._center = (self._points.min(axis=0) + self._points.max(axis=0)) / 2
        self._radius = float(np.linalg.norm(self._points - self._center, axis=1).max())
        self._tolerance = 0.02 * self._radius + (0 if shape.meshes else surface.spacing)

    def find_up(self, name: str, embedder: Embedder) -> np.ndarray:
        """Of the six ways to stand the object on a main axis, the one in which it looks most like itself."""
        return self.sides[self.uprightness(name, embedder).argmax()]

    def uprightness(self, name: str, embedder: Embedder) -> np.ndarray:
        """(6,) in cosines, with each of `sides` up."""
        images = [photo.image for photo in self._series(self.sides, GLANCES, GLANCE_SIZE)]
        upright, *toppled = embedder.texts([prompt.format(name) for prompt in (UPRIGHT, *TOPPLED)])
        scores = embedder.images(images) @ (upright - 0.5 * np.mean(toppled, axis=0))
        return scores.reshape(len(self.sides), -1).mean(axis=1)

    def photographs(self, up: np.ndarray) -> list[Photo]:
        return [photo for photo in self._series([up], VIEWPOINTS, PHOTO_SIZE) if len(photo.rows)]

    def photograph(self, up: np.ndarray, azimuth: float, elevation: float, size: int = PHOTO_SIZE) -> Photo:
        """With the object filling the picture. `up` is a main axis, and the angles are in degrees."""
        front = self._axes[:, (np.abs(up @ self._axes).argmax() + 1) % 3]
        around, above = np.radians([azimuth, elevation])
        level = np.cos(around) * front + np.sin(around) * np.cross(up, front)
        eye = self._center + DISTANCE * self._radius * (np.cos(above) * level + np.sin(above) * up)
        world_from_camera = look_at(eye, self._center, up)
        local = transform(np.linalg.inv(world_from_camera), self._points)
        rays = local[:, :2] / local[:, 2:]
        low, high = rays.min(axis=0), rays.max(axis=0)
        focal = FILL * size / max((high - low).max(), 0.1 / DISTANCE)
        camera = Camera(size, size, focal, focal, *((size - 1) / 2 - focal * (low + high) / 2))
        rendering = self._renderer.render(camera, world_from_camera)
        rows, pixels = visible(self._points, rendering.depth, camera, world_from_camera, self._tolerance)
        return Photo(rendering.color, rows, (pixels + 0.5) / size)

    def _series(self, ups: Iterable[np.ndarray], angles: Iterable[tuple[int, int]], size: int) -> list[Photo]:
        """The renderer releases the interpreter, so each core takes its own photos."""
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            photos = [threads.submit(self.photograph, up, a, b, size) for up, (a, b) in product(ups, angles)]
            return [photo.result() for photo in photos]
