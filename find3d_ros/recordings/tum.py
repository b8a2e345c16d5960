"""The TUM RGB-D layout, in which colour, depth and poses each have their own stamps."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from find3d_ros.errors import InvalidData
from find3d_ros.recordings.image_folder import ImageFolder, Shot
from find3d_ros.recordings.recording import RecordingOptions
from find3d_ros.recordings.seven_scenes import read_intrinsics
from find3d_ros.recordings.text_tables import read_rows, to_numbers
from find3d_ros.scene.camera import pose_matrix

MAX_SKEW = 0.02
"""Seconds between a colour image and its depth, as in the benchmark's own association tool."""
MAX_POSE_GAP = 0.25
"""Seconds. Across a longer gap in the trajectory, interpolation is a guess."""


def is_tum(folder: Path) -> bool:
    return (folder / "rgb.txt").is_file()


def read_tum(folder: Path, options: RecordingOptions) -> ImageFolder:
    color_stamps, colors = _listing(folder / "rgb.txt")
    depth_stamps, depths = _listing(folder / "depth.txt")
    path = folder / "groundtruth.txt"
    trajectory = to_numbers(read_rows(path, 8), path)
    if (
        not np.isfinite(trajectory).all()
        or np.abs(np.linalg.norm(trajectory[:, 4:], axis=1) - 1).max() > 0.02
    ):
        raise InvalidData(f"{path} must hold `stamp tx ty tz qx qy qz qw`, finite and with unit quaternions.")
    trajectory = trajectory[np.unique(trajectory[:, 0], return_index=True)[1]]

    shots = []
    for stamp, color in zip(color_stamps, colors, strict=True):
        after = int(np.searchsorted(depth_stamps, stamp))
        beside = {max(after - 1, 0), min(after, len(depths) - 1)}
        skew, nearest = min((abs(depth_stamps[index] - stamp), index) for index in beside)
        if skew <= MAX_SKEW and (pose := _pose_at(trajectory, stamp)) is not None:
            shots.append(Shot(float(stamp), color, depths[nearest], pose))
    if not shots:
        raise InvalidData(
            f"No colour image in {folder} has both a depth image within {MAX_SKEW} s and a pose. "
            "Check that rgb.txt, depth.txt and groundtruth.txt use one clock, in seconds."
        )
    return ImageFolder(
        shots, options, options.intrinsics or read_intrinsics(folder), options.depth_scale or 5000
    )


def _listing(path: Path) -> tuple[np.ndarray, list[Path]]:
    rows = read_rows(path, 2)
    stamps = to_numbers([stamp for stamp, _ in rows], path)
    if not np.isfinite(stamps).all():
        raise InvalidData(f"{path} must hold `stamp file`, with finite stamps.")
    order = np.argsort(stamps)
    return stamps[order], [path.parent / rows[index][1].replace("\\", "/") for index in order]


def _pose_at(trajectory: np.ndarray, stamp: float) -> np.ndarray | None:
    after = int(np.searchsorted(trajectory[:, 0], stamp))
    pair = trajectory[max(after - 1, 0) : after + 1]
    for row in pair:
        if abs(row[0] - stamp) < 1e-3:
            return pose_matrix(row[1:4], Rotation.from_quat(row[4:]))
    if len(pair) < 2 or pair[1, 0] - pair[0, 0] > MAX_POSE_GAP:
        return None
    share = (stamp - pair[0, 0]) / (pair[1, 0] - pair[0, 0])
    rotation = Slerp([0, 1], Rotation.from_quat(pair[:, 4:]))(share)
    return pose_matrix((1 - share) * pair[0, 1:4] + share * pair[1, 1:4], rotation)
