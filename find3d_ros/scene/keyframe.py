"""A frame that the scene keeps. Keyframes are the truth: all else can be rebuilt from them."""

import itertools
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from find3d_ros.scene.camera import Camera, transform
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.registration import MILLIMETRES, register_depth
from find3d_ros.scene.robot import robot_pixels

JPEG_OPTIONS = (
    cv2.IMWRITE_JPEG_QUALITY,
    96,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
)
NO_READING, ROBOT = 1, 2
"""Values in `Keyframe.withheld` that are not millimetres."""
TILES = (24, 32)


@dataclass(frozen=True, eq=False)
class Keyframe:
    """What it shows never changes. The scene replaces it with another version, of the same `id`."""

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
    withheld: np.ndarray | None = None
    """Like `depth`: the readings taken out of it, where the picture is outdated or shows the robot."""
    confirmed: np.ndarray = field(default_factory=lambda: np.full(TILES, np.nan))
    """When each tile of the image was last found unchanged, or NaN. Intake updates it in place."""
    is_routine: bool = False
    """Whether it is known to have shown no change, so that other views of its surfaces may stand in."""
    id: int = field(default_factory=itertools.count().__next__)
    """Of the colour image, in this process. Caches key on it, and so keep no evicted keyframe alive."""

    @classmethod
    def from_frame(cls, frame: Frame, min_depth: float, max_depth: float) -> "Keyframe":
        _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR), JPEG_OPTIONS)
        depth = register_depth(frame, max_depth)
        camera = frame.camera.resized(depth.shape[1], depth.shape[0])
        robot = robot_pixels(depth / np.float32(MILLIMETRES), camera, frame.robot, min_depth, np.eye(4))
        depth[robot] = 0
        withheld = robot * np.uint16(ROBOT) if robot.any() else None
        pose = np.array(frame.world_from_camera, float)
        return cls(frame.stamp, frame.camera, pose, jpeg.ravel(), depth, sharpness(frame.color), {}, withheld)

    def moved(self, world_from_camera: np.ndarray) -> "Keyframe":
        return replace(self, world_from_camera=world_from_camera)

    def amended(self, gone: np.ndarray, back: np.ndarray) -> "Keyframe":
        """The version that withholds the pixels `gone`, and no longer the pixels `back`."""
        depth = self.depth.copy()
        withheld = np.zeros_like(depth) if self.withheld is None else self.withheld.copy()
        np.copyto(depth, withheld, where=back & (withheld > ROBOT))
        withheld[back & (withheld != ROBOT)] = 0
        np.copyto(withheld, np.maximum(depth, NO_READING), where=gone & (withheld == 0))
        depth[gone] = 0
        return replace(self, depth=depth, withheld=withheld if withheld.any() else None)

    def confirm(self, stamp: float, same: np.ndarray, measured: np.ndarray) -> None:
        """Note the tiles in which most `measured` pixels are the `same` at `stamp`. Masks may be coarse."""
        agreeing, readings = (
            cv2.resize(mask.astype(np.float32), TILES[::-1], interpolation=cv2.INTER_AREA)
            for mask in (same, measured)
        )
        self.confirmed[agreeing > 0.6 * readings] = stamp

    def last_seen(self, box: np.ndarray) -> float:
        """When most of what lies in a box of colour pixels was last seen to be as it is here."""
        corners = (box.reshape(2, 2)[:, ::-1] + 0.5) / (self.camera.height, self.camera.width) * TILES
        (top, left), (bottom, right) = np.clip(corners, 0, np.subtract(TILES, 1)).astype(int)
        stamps = np.nan_to_num(self.confirmed[top : bottom + 1, left : right + 1], nan=self.stamp)
        return float(np.sort(stamps, axis=None)[(stamps.size - 1) // 2])

    def color(self) -> np.ndarray:
        """(H, W, 3) uint8 RGB, decoded on each call."""
        return cv2.cvtColor(np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB)

    @property
    def position(self) -> np.ndarray:
        return self.world_from_camera[:3, 3]

    @property
    def nbytes(self) -> int:
        arrays = self.jpeg, self.depth, self.withheld, self.confirmed, *self.layers.values()
        return sum(array.nbytes for array in arrays if array is not None)

    @cached_property
    def farthest(self) -> float:
        """Its greatest depth, in metres."""
        return float(self.depth[::4, ::4].max()) / MILLIMETRES

    @cached_property
    def depth_camera(self) -> Camera:
        return self.camera.resized(self.depth.shape[1], self.depth.shape[0])

    @cached_property
    def camera_from_world(self) -> np.ndarray:
        return np.linalg.inv(self.world_from_camera)

    @cached_property
    def projection(self) -> np.ndarray:
        """The 3×4 matrix from world points to homogeneous image coordinates that run from 0 to 1."""
        matrix = self.camera.resized(1, 1).matrix
        matrix[:2, 2] += 0.5
        return matrix @ self.camera_from_world[:3]

    def depth_at(self, pixels: np.ndarray) -> np.ndarray:
        """Metres at (..., 2) colour pixels; NaN where there is no reading."""
        readings = self._sample(self.depth, pixels)
        return np.where(readings > 0, readings / MILLIMETRES, np.nan)

    def withholds(self, pixels: np.ndarray) -> np.ndarray:
        """Whether each of (..., 2) colour pixels shows the robot, or something that is no longer there."""
        if self.withheld is None:
            return np.zeros(pixels.shape[:-1], bool)
        return self._sample(self.withheld, pixels) > 0

    def _sample(self, image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        height, width = image.shape
        inside = self.camera.contains(pixels)
        scaled = (pixels + 0.5) * (width / self.camera.width, height / self.camera.height)
        cells = np.where(inside[..., None], scaled, 0).astype(int)
        return inside * image[np.minimum(cells[..., 1], height - 1), np.minimum(cells[..., 0], width - 1)]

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
