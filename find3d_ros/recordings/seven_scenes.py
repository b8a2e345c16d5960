"""The 7-Scenes layout: `frame-N.color.png` or `.jpg`, `frame-N.depth.png` and `frame-N.pose.txt`."""

from pathlib import Path

import numpy as np

from find3d_ros.errors import InvalidData
from find3d_ros.recordings.image_folder import ImageFolder, Shot
from find3d_ros.recordings.recording import Intrinsics, RecordingOptions
from find3d_ros.recordings.text_tables import read_matrix

FRAME_RATE = 30.0
"""The layout has no stamps, so frame numbers stand in for them."""


def is_seven_scenes(folder: Path) -> bool:
    return any(folder.glob("frame-*.color.*"))


def read_seven_scenes(folder: Path, options: RecordingOptions) -> ImageFolder:
    shots = []
    for color in folder.glob("frame-*.color.*"):
        stem = color.name.partition(".")[0]
        number = stem.removeprefix("frame-")
        if not number.isdecimal() or color.suffix.lower() not in (".png", ".jpg", ".jpeg"):
            continue
        depth = folder / f"{stem}.depth.png"
        if not depth.is_file():
            raise InvalidData(f"{depth} is missing.")
        pose = read_matrix(folder / f"{stem}.pose.txt", 4)
        if np.isfinite(pose).all():  # Trackers write infinities for the frames that they lost.
            shots.append(Shot(int(number) / FRAME_RATE, color, depth, pose))
    if not shots:
        raise InvalidData(f"No frame in {folder} has a finite pose.")
    shots.sort(key=lambda shot: shot.stamp)
    return ImageFolder(
        shots, options, options.intrinsics or read_intrinsics(folder), options.depth_scale or 1000
    )


def read_intrinsics(folder: Path) -> Intrinsics:
    path = folder / "camera-intrinsics.txt"
    if not path.is_file():
        raise InvalidData(f"{folder} has no {path.name}. Give the colour camera's --intrinsics fx,fy,cx,cy.")
    k = read_matrix(path, 3)
    if not np.allclose(k[2], (0, 0, 1)):
        raise InvalidData(f"{path} must hold the rows `fx 0 cx`, `0 fy cy` and `0 0 1`.")
    return float(k[0, 0]), float(k[1, 1]), float(k[0, 2]), float(k[1, 2])
