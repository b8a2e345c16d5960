"""The scene: decides which frames to keep, keeps them true, and hands out immutable snapshots."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from find3d_ros.config import SceneConfig
from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.results import Cloud
from find3d_ros.scene.agreement import Agreement, Contradiction
from find3d_ros.scene.buffer import Buffer
from find3d_ros.scene.camera import unit
from find3d_ros.scene.changes import contradicts, is_redundant, revisions
from find3d_ros.scene.coverage import sampled, view_cells
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.glance import Glance
from find3d_ros.scene.keyframe import Keyframe, sharpness
from find3d_ros.scene.loop_closure import Odometry, shares_of_jump
from find3d_ros.scene.robot import robot_pixels
from find3d_ros.scene.voxels import VoxelCloud

CLOUD_SHARE = 0.3
"""Of the memory cap. Keyframes and their layers have the rest."""
SAME_VIEW = 0.8
SHARPER = 1.4
NEIGHBOURS = 6
"""How many keyframes a frame that shows nothing new is compared with."""
SAME_VIEWPOINT = 0.15
"""Metres of `separation`."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    keyframes: tuple[Keyframe, ...]
    """Oldest first."""
    up: np.ndarray
    """(3,) unit vector against gravity."""
    world_frame: str = ""
    revision: int = 0
    """Changes whenever the keyframes or `up` do, but not when a keyframe is indexed or confirmed."""
    node_ids: Mapping[str, Any] = field(default_factory=dict)
    """On its way to or from a file: the scene graph's record of its ids."""


class Scene:
    """Safe to use from several threads. No method waits for a query, and `snapshot` waits for nothing."""

    def __init__(self, config: SceneConfig | None = None) -> None:
        self.config = config or SceneConfig()
        cap = self.config.max_memory_mb * 2**20
        self.max_keyframe_bytes = int(cap * (1 - CLOUD_SHARE))
        self.jumps = 0
        """How often the keyframes have followed a jump of the world frame."""
        self._lock, self._cloud_lock = threading.Lock(), threading.Lock()
        self._voxels = VoxelCloud(self.config.voxel_size, int(cap * CLOUD_SHARE))
        self._buffer, self._odometry = Buffer(self.max_keyframe_bytes), Odometry()
        self._agreements: dict[str, Agreement] = {}
        self._compared: WeakKeyDictionary[Keyframe, float] = WeakKeyDictionary()
        self._snapshot = Snapshot((), np.array([0.0, 0.0, 1.0]))

    @property
    def up(self) -> np.ndarray:
        return self._snapshot.up

    @up.setter
    def up(self, direction: Sequence[float] | np.ndarray) -> None:
        with self._lock:
            self._publish(up=_checked_up(direction))

    @property
    def world_frame(self) -> str:
        return self._snapshot.world_frame

    @world_frame.setter
    def world_frame(self, name: str) -> None:
        with self._lock:
            self._snapshot = replace(self._snapshot, world_frame=name)

    def add(self, frame: Frame) -> bool:
        """Keep the frame if it shows something new or changed, or shows the last view more sharply.

        Raises:
            Contradiction: Its camera's recent frames do not agree. Their keyframes are withdrawn.
        """
        with self._editing():
            agreement = self._agreements.setdefault(frame.source, Agreement(self._min_depth(frame)))
            frame, jump = self._odometry.follow(frame)
            if jump is not None:
                self._buffer.move(jump, shares_of_jump(self._buffer.keyframes, jump, self._glance(frame)))
                self.jumps += 1
                for each in self._agreements.values():
                    each.forget_places()
            cells = self._cells(frame)
            if not len(cells):
                return False
            changed = self._shows_change(frame)
            is_news = changed or self._buffer.coverage.novelty(cells) >= self.config.min_novelty
            if self.config.check_geometry and (is_news or agreement.is_doubted):
                self._check(frame, agreement)
            if not is_news:
                if not (outdone := self._outdone_by(frame, cells)):
                    return False
                self._buffer.remove(outdone.id)
            keyframe = Keyframe.from_frame(frame, self._min_depth(frame), self.config.max_depth)
            older = self._buffer.keyframes
            amended = (
                list(revisions(older, self._glance(frame))) if self.config.track_changes and older else []
            )
            keyframe = replace(keyframe, is_routine=not (changed or amended))
            self._buffer.put(keyframe, cells)
            agreement.keep(keyframe.id)
            if changed:
                self._compared[keyframe] = frame.stamp
            self._revise(amended)
        return True

    def finish(self) -> None:
        """At the end of a recording: raises Contradiction if all of its frames share a usual mistake."""
        with self._lock:
            for agreement in self._agreements.values():
                if cause := agreement.verdict():
                    raise Contradiction(cause)

    def attach(self, keyframe: Keyframe, layers: Mapping[str, np.ndarray]) -> None:
        """Set a keyframe's layers, within the memory cap."""
        with self._editing():
            self._buffer.attach(keyframe, layers)

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def cloud(self) -> Cloud:
        """One point per voxel. Keyframes are fused here, not at intake."""
        with self._cloud_lock:
            self._voxels.update(self._snapshot.keyframes)
            cloud = self._voxels.cloud()
            self._voxels.release(self._snapshot.keyframes)  # Of those that left during the fusing.
            return cloud

    def restore(self, snapshot: Snapshot) -> None:
        """Replace the whole scene, or leave it as it is if the snapshot does not fit."""
        size = sum(keyframe.nbytes for keyframe in snapshot.keyframes)
        if size > self.max_keyframe_bytes:
            needed = int(size / (1 - CLOUD_SHARE) / 2**20) + 1
            raise InvalidData(
                f"This scene does not fit the memory cap. Set max_memory_mb to {needed} or more."
            )
        up, buffer = _checked_up(snapshot.up), Buffer(self.max_keyframe_bytes)
        for keyframe in snapshot.keyframes:
            buffer.put(keyframe)
        with self._lock:
            self._buffer, self._odometry, self._agreements = buffer, Odometry(), {}
            self._publish(up=up, world_frame=snapshot.world_frame)

    def clear(self) -> None:
        self.restore(replace(self._snapshot, keyframes=()))

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Readers see the result of an edit, and never its steps."""
        with self._lock:
            before = self._buffer.edits
            try:
                yield
            finally:
                self._buffer.evict()
                if self._buffer.edits != before:
                    self._publish()

    def _publish(self, **changes: Any) -> None:
        if self._cloud_lock.acquire(blocking=False):
            self._voxels.release(self._buffer.keyframes)
            self._cloud_lock.release()
        revision = self._snapshot.revision + 1
        self._snapshot = replace(
            self._snapshot, keyframes=self._buffer.keyframes, revision=revision, **changes
        )

    def _check(self, frame: Frame, agreement: Agreement) -> None:
        agreement.see(frame)
        if cause := agreement.cause():
            for id in agreement.take_suspects():
                if id in self._buffer:
                    self._buffer.remove(id)
            raise Contradiction(cause)

    def _min_depth(self, frame: Frame) -> float:
        is_default = self.config.min_depth == SceneConfig.min_depth
        return frame.min_depth if is_default and frame.min_depth is not None else self.config.min_depth

    def _glance(self, frame: Frame) -> Glance:
        return Glance.of_frame(frame, self._min_depth(frame), self.config.max_depth)

    def _cells(self, frame: Frame) -> np.ndarray:
        depth, camera = sampled(frame.depth, frame.depth_camera)
        robot = robot_pixels(depth, camera, frame.robot, self._min_depth(frame), frame.camera_from_depth)
        pose = self._buffer.grid_from_world @ frame.world_from_camera @ frame.camera_from_depth
        return view_cells(np.where(depth <= self.config.max_depth, depth, 0), camera, pose, robot)

    def _shows_change(self, frame: Frame) -> bool:
        """Each viewpoint is compared once in `change_period`, which bounds what a passer-by can cost."""
        nearest = self._buffer.nearest(frame.world_from_camera, NEIGHBOURS)
        if (
            not nearest
            or abs(frame.stamp - self._compared.get(nearest[0], np.inf)) < self.config.change_period
        ):
            return False
        self._compared[nearest[0]] = frame.stamp
        return contradicts(self._glance(frame), frame.stamp, nearest) and self.config.track_changes

    def _outdone_by(self, frame: Frame, cells: np.ndarray) -> Keyframe | None:
        if not self._buffer.keyframes:
            return None
        last = self._buffer.keyframes[-1]
        same_view = self._buffer.coverage.similarity(last.id, cells) >= SAME_VIEW
        if not same_view or sharpness(frame.color) <= SHARPER * last.sharpness:
            return None
        # A passer-by in a striped shirt is sharp too.
        return None if contradicts(self._glance(frame), frame.stamp, [last]) else last

    def _revise(self, amended: Sequence[Keyframe]) -> None:
        for keyframe in amended:
            self._buffer.put(keyframe)
        for keyframe in reversed(amended):
            peers = self._buffer.nearest(keyframe.world_from_camera, NEIGHBOURS, SAME_VIEWPOINT)
            if keyframe.withheld is not None and is_redundant(
                keyframe, [k for k in peers if k is not keyframe]
            ):
                self._buffer.remove(keyframe.id)


def _checked_up(direction: Sequence[float] | np.ndarray) -> np.ndarray:
    vector = np.asarray(direction, float)
    if vector.shape != (3,) or not np.isfinite(vector).all() or not vector.any():
        raise InvalidRequest(f"`up` must be three finite numbers, not all zero, but is {direction}.")
    return unit(vector)
