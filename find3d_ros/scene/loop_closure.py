"""Following the jumps of `map` -> `odom` (REP 105), which a loop closure or a relocalisation makes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from find3d_ros.scene.camera import pose_matrix, separation
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.glance import Glance
from find3d_ros.scene.keyframe import Keyframe

JUMP = 0.05
"""Metres within `WINDOW`. Slower corrections only cancel odometry's drift, and move no keyframe."""
WINDOW = 2.0
"""Seconds. Interpolation spreads a jump over the frames between two transforms."""
STILL = 0.005
MIN_VOTES = 100
"""Pixels of a glance."""


class Odometry:
    """The odometry frame's place in the world, as the keyframes have it."""

    def __init__(self) -> None:
        self._world_from_odom: np.ndarray | None = None
        self._stamp = 0.0
        self._jumped = False

    def follow(self, frame: Frame) -> tuple[Frame, np.ndarray | None]:
        """The frame in today's world and, if it brings a jump, the 4×4 `new_from_old` world."""
        if frame.world_from_odom is None:
            return frame, None
        age = frame.stamp - self._stamp
        if self._world_from_odom is None or age < -WINDOW:  # A restarted clock is no loop closure.
            self._world_from_odom, self._stamp, self._jumped = frame.world_from_odom, frame.stamp, False
            return frame, None
        old_from_new = self._world_from_odom @ np.linalg.inv(frame.world_from_odom)
        before = old_from_new @ frame.world_from_camera
        if age < 0:  # Another camera has overtaken this one.
            return replace(frame, world_from_camera=before), None
        least = STILL if self._jumped and age < WINDOW else JUMP
        jumped = bool(separation(before, frame.world_from_camera) > least)
        if jumped or age >= WINDOW:
            self._world_from_odom, self._stamp, self._jumped = frame.world_from_odom, frame.stamp, jumped
        return frame, np.linalg.inv(old_from_new) if jumped else None


def shares_of_jump(keyframes: Sequence[Keyframe], new_from_old: np.ndarray, new: Glance) -> np.ndarray:
    """How much of a jump each keyframe makes, from 0 to 1, given the first look after it.

    Recent keyframes share the robot's error, and move with it. Those that the loop closed on were right all
    along, which shows in how well they fit the new look. The path between is bent evenly.
    """
    projections = np.array([keyframe.projection for keyframe in keyframes]).reshape(-1, 3, 4)
    witnesses = {*new.seen_by(projections), *new.seen_by(projections @ np.linalg.inv(new_from_old))}
    votes = np.zeros(len(keyframes), int)
    for index in witnesses:
        old = Glance.of_keyframe(keyframes[index])
        moved = replace(old, world_from_camera=new_from_old @ old.world_from_camera)
        stay, move = _Fit.of(old, new), _Fit.of(moved, new)
        votes[index] = stay.beats(move) - move.beats(stay)
    support = np.cumsum(votes)
    if not (support > 0).any():
        return np.ones(len(keyframes))
    last_still, order = int(support.argmax()), np.arange(len(keyframes))
    first_moved = min(order[(order > last_still) & (votes < 0)], default=order[-1])
    return np.clip((order - last_still) / max(1, first_moved - last_still), 0, 1)


class _Fit(NamedTuple):
    """Pixel counts. Conflicts tell most, since a wall that is shifted along itself still agrees."""

    agreeing: int
    conflicting: int

    @classmethod
    def of(cls, one: Glance, other: Glance) -> "_Fit":
        verdicts = one.judged_by(other), other.judged_by(one)
        return cls(sum(int(v.same.sum()) for v in verdicts), sum(int(v.through.sum()) for v in verdicts))

    def beats(self, other: "_Fit") -> bool:
        if self.agreeing < MIN_VOTES + 5 * self.conflicting:
            return False
        return other.agreeing < MIN_VOTES or other.conflicting > MIN_VOTES + 2 * self.conflicting


def corrected(pose: np.ndarray, new_from_old: np.ndarray, share: float) -> np.ndarray:
    """A pose that makes `share` of the jump."""
    target = new_from_old @ pose
    if share == 1:
        return target
    turn = Rotation.from_rotvec(share * Rotation.from_matrix(new_from_old[:3, :3]).as_rotvec())
    position = pose[:3, 3] + share * (target - pose)[:3, 3]
    return pose_matrix(position, turn * Rotation.from_matrix(pose[:3, :3]))
