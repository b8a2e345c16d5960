"""The pinhole camera and rigid transforms. Optical axes: x right, y down, z forward (REP 103)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from find3d_ros.errors import InvalidData


@dataclass(frozen=True)
class Camera:
    """Intrinsics of an undistorted image, in pixels. Pixel centres lie at integer coordinates."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        if not (0 < self.fx < math.inf and 0 < self.fy < math.inf and math.isfinite(self.cx + self.cy)):
            raise InvalidData(f"{self} is not calibrated: focal lengths must be positive and finite.")

    @property
    def intrinsics(self) -> np.ndarray:
        """fx, fy, cx, cy."""
        return np.array([self.fx, self.fy, self.cx, self.cy], float)

    @property
    def matrix(self) -> np.ndarray:
        """The 3×3 K."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) points in the optical frame to (..., 2) pixels; NaN for points behind the camera."""
        z = np.where(points[..., 2:] > 1e-6, points[..., 2:], np.nan)
        return points[..., :2] / z * (self.fx, self.fy) + (self.cx, self.cy)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) pixels to (..., 3) rays with z = 1, so that ray × depth is a point."""
        xy = (np.asarray(pixels) - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.concatenate([xy, np.ones_like(xy[..., :1])], axis=-1)

    def contains(self, pixels: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """Whether each of (..., 2) pixels lies at least `margin` inside the image."""
        x, y, low = pixels[..., 0], pixels[..., 1], margin - 0.5
        return (x > low) & (y > low) & (x < self.width - 1 - low) & (y < self.height - 1 - low)

    def resized(self, width: int, height: int) -> "Camera":
        """The same view at another resolution."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Camera(width, height, self.fx * sx, self.fy * sy, cx, cy)


def transform(b_from_a: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Apply a 4×4 rigid transform to (..., 3) points."""
    return points @ b_from_a[:3, :3].T + b_from_a[:3, 3]


def pose_matrix(position: np.ndarray, rotation: Rotation) -> np.ndarray:
    """The 4×4 transform that rotates, then translates."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation.as_matrix(), position
    return matrix


def separation(poses: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Metres between (..., 4, 4) poses and another, plus about what their turn amounts to at 1 m."""
    squares = (poses - pose) ** 2
    return np.sqrt(squares[..., :3, 3].sum(axis=-1)) + np.sqrt(squares[..., :3, :3].sum(axis=(-2, -1)) / 2)


def unit(vectors: np.ndarray) -> np.ndarray:
    """(..., D) vectors scaled to length 1; zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def screw(axis: np.ndarray, origin: np.ndarray, angle: float, shift: float = 0.0) -> np.ndarray:
    """The 4×4 motion that turns about the line through `origin` along a unit `axis`, and slides along it."""
    motion, turn = np.eye(4), cv2.Rodrigues(np.multiply(angle, axis, dtype=float))[0]
    motion[:3, :3], motion[:3, 3] = turn, origin - turn @ origin + shift * axis
    return motion


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 0, 1)) -> np.ndarray:
    """`world_from_camera` of an upright camera at `eye` that faces `target`."""
    forward = unit(np.subtract(target, eye, dtype=np.float64))
    right = np.cross(forward, np.asarray(up))
    if np.linalg.norm(right) < 1e-6:  # Straight up or down, where every roll is as good.
        right = np.cross(forward, np.eye(3)[np.abs(forward).argmin()])
    pose = np.eye(4)
    pose[:3] = np.column_stack([unit(right), np.cross(forward, unit(right)), forward, np.asarray(eye)])
    return pose
