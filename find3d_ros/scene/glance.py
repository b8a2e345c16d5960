"""A coarse, posed depth image, and what one of them says about the surfaces in another."""

from dataclasses import dataclass, replace

import cv2
import numba
import numpy as np

from find3d_ros.scene.camera import Camera, separation, transform
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.registration import MILLIMETRES, register_depth, resample
from find3d_ros.scene.robot import robot_pixels

COLUMNS = 160
TOLERANCE = 0.012
"""Metres by which two readings of one surface may always differ."""
NOISE = 0.004
"""Times a reading's range squared, on top of that: stereo and structured light both err so."""
DRIFT = 0.15
"""The most that two poses are taken to be off, as a share of their separation."""


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For each pixel of one glance, what another measured along its own ray through that point."""

    gap: np.ndarray
    """How far behind the point, in tolerances. Negative for in front, NaN for no reading."""
    through: np.ndarray
    """Whether it saw past the point and past all that is near it, so that nothing can be there."""

    @property
    def same(self) -> np.ndarray:
        return np.abs(self.gap) <= 1


@dataclass(frozen=True, eq=False)
class Glance:
    depth: np.ndarray
    """(h, w) float32 metres, 0 for none."""
    camera: Camera
    world_from_camera: np.ndarray

    @classmethod
    def of_keyframe(cls, keyframe: Keyframe, depth: np.ndarray | None = None) -> "Glance":
        """`depth` stands in for the keyframe's own."""
        camera = _coarse(keyframe.depth_camera)
        coarse = resample(keyframe.depth if depth is None else depth, (camera.height, camera.width))
        return cls(coarse / np.float32(MILLIMETRES), camera, keyframe.world_from_camera)

    @classmethod
    def of_frame(cls, frame: Frame, min_depth: float, max_depth: float) -> "Glance":
        """As of the keyframe that the frame would make, for a fraction of the work."""
        source = _coarse(frame.depth_camera)
        small = replace(
            frame, depth=resample(frame.depth, (source.height, source.width)), depth_camera=source
        )
        depth = register_depth(small, max_depth) / np.float32(MILLIMETRES)
        camera = frame.camera.resized(depth.shape[1], depth.shape[0])
        depth[robot_pixels(depth, camera, frame.robot, min_depth, np.eye(4))] = 0
        return cls(depth, camera, frame.world_from_camera)

    def points(self, step: int = 1) -> np.ndarray:
        """World points of every `step`th row and column; NaN where there is no reading."""
        rows, columns = np.mgrid[0 : self.camera.height : step, 0 : self.camera.width : step]
        depth = self.depth[::step, ::step, None]
        rays = self.camera.rays(np.stack([columns, rows], axis=-1))
        return transform(self.world_from_camera, rays * np.where(depth > 0, depth, np.nan))

    def seen_by(self, projections: np.ndarray) -> list[int]:
        """Indices of the (N, 3, 4) `Keyframe.projection`s that take in its surfaces, or the space before."""
        surface, eye = self.points(step=12).reshape(-1, 3), self.world_from_camera[:3, 3]
        probes = np.concatenate([eye + share * (surface - eye) for share in (0.4, 0.7, 1.0)])
        x, y, z = np.moveaxis(projections[:, :, :3] @ probes.T + projections[:, :, 3:], 1, 0)
        return np.flatnonzero(((np.minimum(x, y) > 0) & (np.maximum(x, y) < z)).any(axis=1)).tolist()

    def disc(self, radius: float, where: np.ndarray) -> np.ndarray:
        """A kernel for morphology whose radius is that many metres at the pixels `where`."""
        ranges = self.depth[(where > 0) & (self.depth > 0)]
        pixels = radius * self.camera.fx / np.median(ranges) if len(ranges) else 1
        side = 2 * int(np.clip(round(pixels), 1, COLUMNS // 8)) + 1
        return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))

    def judged_by(self, other: "Glance", slack: float = 0.0) -> Verdicts:
        """`slack` is the error of their relative pose, in metres."""
        return Verdicts(*_compare(*self.against(other), slack, 1)[:2])

    def slack(self, other: "Glance") -> float:
        """Metres by which their relative pose may be off, from how well their common surfaces meet."""
        errors = np.abs(_compare(*self.against(other), np.inf, 4)[2])
        errors = errors[errors < 0.2]
        limit = TOLERANCE + DRIFT * float(separation(self.world_from_camera, other.world_from_camera))
        return min(limit, 3 * float(np.median(errors))) if len(errors) >= 20 else limit

    def against(self, other: "Glance") -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For compiled loops: its depth and intrinsics, `other_from_self`, and the other's."""
        other_from_self = np.linalg.solve(other.world_from_camera, self.world_from_camera)
        return self.depth, self.camera.intrinsics, other_from_self, other.depth, other.camera.intrinsics


def _coarse(camera: Camera) -> Camera:
    width = min(COLUMNS, camera.width)
    return camera.resized(width, max(1, round(camera.height * width / camera.width)))


@numba.njit(cache=True, nogil=True)
def _compare(
    depth: np.ndarray,
    source: np.ndarray,
    pose: np.ndarray,
    other: np.ndarray,
    target: np.ndarray,
    slack: float,
    step: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`gap`, `through`, and the gap in metres, for every `step`th row and column."""
    shape = (depth.shape[0] + step - 1) // step, (depth.shape[1] + step - 1) // step
    gap, through = np.full(shape, np.nan, np.float32), np.zeros(shape, np.bool_)
    metres = gap.copy()
    columns = (np.arange(depth.shape[1]) - source[2]) / source[0]
    for v in range(shape[0]):
        row = (v * step - source[3]) / source[1]
        for u in range(shape[1]):
            d, column = depth[v * step, u * step], columns[u * step]
            z = (pose[2, 0] * column + pose[2, 1] * row + pose[2, 2]) * d + pose[2, 3]
            if d <= 0 or z < 0.05:
                continue
            x = (pose[0, 0] * column + pose[0, 1] * row + pose[0, 2]) * d + pose[0, 3]
            y = (pose[1, 0] * column + pose[1, 1] * row + pose[1, 2]) * d + pose[1, 3]
            i, j = y / z * target[1] + target[3] + 0.5, x / z * target[0] + target[2] + 0.5
            if not (0 <= i < other.shape[0] and 0 <= j < other.shape[1]) or other[int(i), int(j)] <= 0:
                continue
            tolerance = TOLERANCE + np.sqrt(NOISE**2 * (d**4 + z**4) + slack**2)
            metres[v, u] = other[int(i), int(j)] - z
            gap[v, u] = metres[v, u] / tolerance
            if gap[v, u] > 1:
                reach = max(1.0, 0.5 * (tolerance + slack) * target[0] / z)
                through[v, u] = _all_beyond(other, i, j, reach, z + tolerance)
    return gap, through, metres


@numba.njit(cache=True, nogil=True, inline="always")
def _all_beyond(depth: np.ndarray, i: float, j: float, reach: float, limit: float) -> bool:
    """Whether most of a window has readings, and none is nearer than `limit`."""
    readings = 0
    for a in range(-2, 3):
        for b in range(-2, 3):
            row, column = i + a * reach / 2, j + b * reach / 2
            if 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]:
                reading = depth[int(row), int(column)]
                if 0 < reading < limit:
                    return False
                readings += reading > 0
    return readings >= 20
