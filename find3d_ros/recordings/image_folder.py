"""A recording made of image files, whichever layout listed them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from find3d_ros.errors import InvalidData
from find3d_ros.recordings.recording import Intrinsics, RecordingOptions
from find3d_ros.scene.camera import Camera
from find3d_ros.scene.frame import Frame


@dataclass(frozen=True, eq=False)
class Shot:
    stamp: float
    color: Path
    depth: Path
    world_from_camera: np.ndarray


@dataclass(frozen=True, eq=False)
class ImageFolder:
    shots: Sequence[Shot]
    options: RecordingOptions
    intrinsics: Intrinsics
    depth_scale: float

    def __len__(self) -> int:
        return len(self.shots)

    def __iter__(self) -> Iterator[Frame]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Frame:
        shot = self.shots[index]
        color = cv2.cvtColor(read_image(shot.color, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
        raw = read_image(shot.depth, cv2.IMREAD_UNCHANGED)
        if raw.dtype != np.uint16 or raw.ndim != 2:
            raise InvalidData(f"{shot.depth} is not a depth image: it must have one 16-bit channel.")
        depth = np.where(raw == 65535, 0, raw).astype(np.float32) / np.float32(self.depth_scale)
        camera = _camera(color, self.intrinsics, shot.color)
        if self.options.depth_intrinsics:
            depth_camera = _camera(depth, self.options.depth_intrinsics, shot.depth)
        elif math.isclose(raw.shape[1] / raw.shape[0], camera.width / camera.height, rel_tol=0.01):
            depth_camera = camera.resized(raw.shape[1], raw.shape[0])
        else:
            raise InvalidData(f"{shot.depth} and {shot.color.name} differ in shape. Give --depth-intrinsics.")
        try:
            return Frame(shot.stamp, color, depth, camera, depth_camera, shot.world_from_camera)
        except InvalidData as error:
            raise InvalidData(f"{shot.color}: {error}") from error


def read_image(path: Path, flags: int) -> np.ndarray:
    if not path.is_file():
        raise InvalidData(f"{path} is missing.")
    data = np.fromfile(path, np.uint8)
    image = cv2.imdecode(data, flags) if data.size else None
    if image is None:
        raise InvalidData(f"{path} is not an image, or is damaged.")
    return image


def _camera(image: np.ndarray, intrinsics: Intrinsics, path: Path) -> Camera:
    camera = Camera(image.shape[1], image.shape[0], *intrinsics)
    if not (0.3 < camera.cx / camera.width < 0.7 and 0.3 < camera.cy / camera.height < 0.7):
        raise InvalidData(
            f"{path} is {camera.width}×{camera.height}, but the principal point is ({camera.cx:g}, "
            f"{camera.cy:g}): the intrinsics are for another image size. Give fx,fy,cx,cy for this one."
        )
    return camera
