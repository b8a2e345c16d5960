"""The frame that a message is given in, and the transform that takes our results there."""

from dataclasses import dataclass

import numpy as np
from std_msgs.msg import Header

from find3d_ros.results import Cloud
from find3d_ros.ros.conversions import header
from find3d_ros.ros.runtime import wait_until
from find3d_ros.scene.camera import transform
from find3d_ros.streams.headers import frame_name
from find3d_ros.streams.transforms import TransformTree

TF_PATIENCE = 1.0
"""Seconds by which TF may lag behind sensor data."""


@dataclass(frozen=True, eq=False)
class Placement:
    """An empty `target` means the source frame. Stamps are in nanoseconds."""

    header: Header
    target_from_source: np.ndarray

    @classmethod
    def newest(cls, tree: TransformTree, target: str, source: str, stamp: float) -> "Placement":
        """For what stands still in `source`. A moving target is taken at its newest pose, with that stamp."""
        target = frame_name(target) or source
        moved_at = tree.newest(target, source)
        return cls(header(target, moved_at or stamp), tree.lookup(target, source, moved_at or 0))

    @classmethod
    def at(cls, tree: TransformTree, target: str, source: str, stamp: int) -> "Placement":
        """For a measurement. It may wait for TF. As in tf2, a stamp of 0 means the newest."""
        target = frame_name(target) or source
        if not stamp:
            return cls.newest(tree, target, source, stamp)
        wait_until(lambda: (tree.newest(target, source) or stamp) >= stamp, TF_PATIENCE)
        return cls(header(target, stamp), tree.lookup(target, source, stamp))

    def point(self, points: np.ndarray) -> np.ndarray:
        return transform(self.target_from_source, points)

    def direction(self, vector: np.ndarray) -> np.ndarray:
        return self.target_from_source[:3, :3] @ vector

    def cloud(self, cloud: Cloud) -> Cloud:
        return Cloud(self.point(cloud.points), cloud.colors)

    def to_source(self, point: np.ndarray) -> np.ndarray:
        return transform(np.linalg.inv(self.target_from_source), point)
