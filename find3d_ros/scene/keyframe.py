"""A frame that the scene keeps. Keyframes are the truth: all else can be rebuilt from them."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from find3d_ros.scene.camera import Camera, transform
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.registration import MILLIMETRES, register_depth

JPEG_OPTIONS = (
    cv2.IMWRITE_JPEG_QUALITY,
    96,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
)


@dataclass(frozen=True, eq=False)
class Keyframe:
    stamp: float
    camera: Camera
    world_from_camera: np.ndarray
    jpeg: np.ndarray
    """The colour image, compressed."""
    depth: np.ndarray
    """(h, w) uint16 millimetres, 0 for none, over the same field of view as the colour image."""
    sharpness: float
    layers: dict[str, np.ndarray] = field(default_factory=dict)
    """What models made of it. Layers count towards the memory cap and are saved with the scene."""
    id: int = field(default_factory=itertools.count().__next__, init=False)
    """Unique in this process. Caches key on it, so that they keep no evicted keyframe alive."""

    @classmethod
    def from_frame(cls, frame: Frame, min_depth: float, max_depth: float) -> "Keyframe":
        _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR), JPEG_OPTIONS)
        depth = register_depth(frame, min_depth, max_depth)
        pose = np.array(frame.world_from_camera, float)
        return cls(frame.stamp, frame.camera, pose, jpeg.ravel(), depth, sharpness(frame.color))

    def color(self) -> np.ndarray:
        """(H, W, 3) uint8 RGB, decoded on each call."""
        return cv2.cvtColor(np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB)

    @property
    def position(self) -> np.ndarray:
        return self.world_from_camera[:3, 3]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.jpeg, self.depth, *self.layers.values()))

    @cached_property
    def depth_camera(self) -> Camera:
        return self.camera.resized(self.depth.shape[1], self.depth.shape[0])

    @cached_property
    def camera_from_world(self) -> np.ndarray:
        return np.linalg.inv(self.world_from_camera)

    def depth_at(self, pixels: np.ndarray) -> np.ndarray:
        """Metres at (..., 2) colour pixels; NaN where there is no reading."""
        height, width = self.depth.shape
        inside = self.camera.contains(pixels)
        scaled = (pixels + 0.5) * (width / self.camera.width, height / self.camera.height)
        cells = np.where(inside[..., None], scaled, 0).astype(int)
        readings = self.depth[np.minimum(cells[..., 1], height - 1), np.minimum(cells[..., 0], width - 1)]
        return np.where(inside & (readings > 0), readings / MILLIMETRES, np.nan)

    def unproject(self, pixels: np.ndarray, depths: np.ndarray | None = None) -> np.ndarray:
        """(..., 3) world points at (..., 2) colour pixels, at the measured depth unless one is given."""
        depths = self.depth_at(pixels) if depths is None else np.asarray(depths)
        return transform(self.world_from_camera, self.camera.rays(pixels) * depths[..., None])

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(..., 2) colour pixels and (...) depths of (..., 3) world points."""
        local = transform(self.camera_from_world, points)
        return self.camera.project(local), local[..., 2]


def sharpness(color: np.ndarray) -> float:
    """Variance of the Laplacian at 320 pixels' width. It compares only views of the same thing."""
    height, width = color.shape[:2]
    small = cv2.resize(color, (320, max(1, 320 * height // width)), interpolation=cv2.INTER_LINEAR)
    return float(
        cv2.meanStdDev(cv2.Laplacian(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.CV_16S))[1][0, 0] ** 2
    )
