"""The keyframe buffer: decides which frames to keep, and hands out immutable snapshots."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from find3d_ros.config import SceneConfig
from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.results import Cloud
from find3d_ros.scene.camera import unit
from find3d_ros.scene.coverage import Coverage, view_cells
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.keyframe import Keyframe, sharpness
from find3d_ros.scene.registration import MILLIMETRES
from find3d_ros.scene.voxels import VoxelCloud

CLOUD_SHARE = 0.3
"""Of the memory cap. Keyframes and their layers have the rest."""
SAME_VIEW = 0.8
SHARPER = 1.4


@dataclass(frozen=True, eq=False)
class Snapshot:
    keyframes: tuple[Keyframe, ...]
    """Oldest first."""
    up: np.ndarray
    """(3,) unit vector against gravity."""
    world_frame: str = ""
    revision: int = 0
    """Changes whenever the keyframes or `up` do."""


class Scene:
    """Safe to use from several threads. No method waits for a query."""

    def __init__(self, config: SceneConfig | None = None) -> None:
        self.config = config or SceneConfig()
        self.world_frame = ""
        cap = self.config.max_memory_mb * 2**20
        self.max_keyframe_bytes = int(cap * (1 - CLOUD_SHARE))
        self._lock, self._cloud_lock = threading.RLock(), threading.Lock()
        self._voxels = VoxelCloud(self.config.voxel_size, int(cap * CLOUD_SHARE))
        self._coverage = Coverage()
        self._up = np.array([0.0, 0.0, 1.0])
        self._revision = 0
        self._bytes = 0

    @property
    def up(self) -> np.ndarray:
        return self._up

    @up.setter
    def up(self, direction: Sequence[float] | np.ndarray) -> None:
        vector = np.asarray(direction, float)
        if vector.shape != (3,) or not np.isfinite(vector).all() or not vector.any():
            raise InvalidRequest(f"`up` must be three finite numbers, not all zero, but is {direction}.")
        with self._lock:
            self._up = unit(vector)
            self._revision += 1

    def add(self, frame: Frame) -> bool:
        """Keep the frame if it shows something new, or shows the last view more sharply."""
        world_from_depth = frame.world_from_camera @ frame.camera_from_depth
        cells = view_cells(frame.depth, frame.depth_camera, world_from_depth, self.config.max_depth)
        if not len(cells):
            return False
        with self._lock:
            novel = self._coverage.novelty(cells) >= self.config.min_novelty
            outdone = None if novel else self._outdone_by(frame, cells)
            if not novel and not outdone:
                return False
            if outdone:
                self._remove(outdone)
            self._insert(Keyframe.from_frame(frame, self.config.min_depth, self.config.max_depth), cells)
            self._evict()
        return True

    def attach(self, keyframe: Keyframe, layers: Mapping[str, np.ndarray]) -> None:
        """Set a keyframe's layers, within the memory cap."""
        with self._lock:
            before = keyframe.nbytes
            object.__setattr__(keyframe, "layers", dict(layers))
            if keyframe in self._coverage.cells:
                self._bytes += keyframe.nbytes - before
                self._evict()

    def snapshot(self) -> Snapshot:
        with self._lock:
            return Snapshot(tuple(self._coverage.cells), self._up, self.world_frame, self._revision)

    def cloud(self) -> Cloud:
        """One point per voxel. Keyframes are fused here, not at intake."""
        with self._cloud_lock:
            self._voxels.update(self.snapshot().keyframes)
            return self._voxels.cloud()

    def restore(self, snapshot: Snapshot) -> None:
        """Replace the whole scene, or leave it as it is if the snapshot does not fit."""
        size = sum(keyframe.nbytes for keyframe in snapshot.keyframes)
        if size > self.max_keyframe_bytes:
            needed = int(size / (1 - CLOUD_SHARE) / 2**20) + 1
            raise InvalidData(
                f"This scene does not fit the memory cap. Set max_memory_mb to {needed} or more."
            )
        cells = [
            view_cells(k.depth / np.float32(MILLIMETRES), k.depth_camera, k.world_from_camera, np.inf)
            for k in snapshot.keyframes
        ]
        with self._lock:
            self.up = snapshot.up
            self.clear()
            self.world_frame = snapshot.world_frame
            for keyframe, own in zip(snapshot.keyframes, cells, strict=True):
                self._insert(keyframe, own)

    def clear(self) -> None:
        with self._lock:
            self._coverage, self._bytes = Coverage(), 0
            self._revision += 1

    def _outdone_by(self, frame: Frame, cells: np.ndarray) -> Keyframe | None:
        last = next(reversed(self._coverage.cells))
        same_view = self._coverage.similarity(last, cells) >= SAME_VIEW
        return last if same_view and sharpness(frame.color) > SHARPER * last.sharpness else None

    def _insert(self, keyframe: Keyframe, cells: np.ndarray) -> None:
        self._coverage.add(keyframe, cells)
        self._bytes += keyframe.nbytes
        self._revision += 1

    def _remove(self, keyframe: Keyframe) -> None:
        self._coverage.remove(keyframe)
        self._bytes -= keyframe.nbytes
        self._revision += 1

    def _evict(self) -> None:
        if self._bytes <= self.max_keyframe_bytes:
            return
        # Going a little below the cap spreads the cost of ranking over several frames.
        for keyframe in self._coverage.least_needed():
            self._remove(keyframe)
            if self._bytes <= 0.97 * self.max_keyframe_bytes:
                return
