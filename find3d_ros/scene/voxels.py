"""The coloured voxel cloud, derived from keyframes.

Each voxel holds integer sums, so that taking a keyframe out is the exact inverse of fusing it.
"""

from collections.abc import Sequence

import cv2
import numba
import numpy as np

from find3d_ros.results import Cloud
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.registration import MILLIMETRES

EMPTY = -1
AXIS_BITS = 21
AXIS_MASK = 2**AXIS_BITS - 1
SLOT_BYTES = 8 + 7 * 4
MAX_LOAD = 0.7


class VoxelCloud:
    """A hash table of voxels. Where it would outgrow `max_bytes`, it starts over with larger voxels."""

    def __init__(self, voxel_size: float, max_bytes: int) -> None:
        self._finest = voxel_size
        self._max_bytes = max_bytes
        self._reset(voxel_size)

    def update(self, keyframes: Sequence[Keyframe]) -> None:
        """Make the cloud that of exactly these keyframes, fusing or removing only the difference."""
        wanted = set(keyframes)
        if self._fused.isdisjoint(wanted):
            self._reset(self._finest)
        for keyframe in self._fused - wanted:
            self._fuse(keyframe, -1)
        self._fused &= wanted
        while not all(self._add(keyframe) for keyframe in keyframes if keyframe not in self._fused):
            self._reset(2 * self.voxel_size)

    def cloud(self) -> Cloud:
        points, colors = _means(self._keys, self._sums)
        return Cloud((points * self.voxel_size + self._origin).astype(np.float32), colors)

    def _reset(self, voxel_size: float) -> None:
        self.voxel_size = voxel_size
        self._fused: set[Keyframe] = set()
        self._origin = np.zeros(3)
        self._keys, self._sums, self._used = *_table(2**14), 0

    def _add(self, keyframe: Keyframe) -> bool:
        if not self._fused:
            self._origin = np.floor(keyframe.position / self.voxel_size) * self.voxel_size
        used = self._used
        while not self._fuse(keyframe, +1):
            # Rehashing also drops the voxels that removed keyframes left empty, which may be room enough.
            live = int(np.count_nonzero(self._sums[:, 0]))
            slots = len(self._keys) * (1 if live < 0.75 * used else 2)
            if slots * SLOT_BYTES > self._max_bytes:
                return False
            keys, sums = _table(slots)
            _rehash(self._keys, self._sums, keys, sums)
            self._keys, self._sums, self._used = keys, sums, live
            used = live
        self._fused.add(keyframe)
        return True

    def _fuse(self, keyframe: Keyframe, sign: int) -> bool:
        """Add or subtract a keyframe. If the table fills up, leave its sums as they were and say so."""
        camera = keyframe.depth_camera
        color = cv2.resize(keyframe.color(), (camera.width, camera.height), interpolation=cv2.INTER_LINEAR)
        grid_from_camera = keyframe.world_from_camera[:3].copy()
        grid_from_camera[:, 3] -= self._origin
        view = (
            keyframe.depth,
            color,
            camera.intrinsics,
            grid_from_camera / self.voxel_size,
            camera.fx * self.voxel_size,
        )
        table, limit = (self._keys, self._sums), int(MAX_LOAD * len(self._keys))
        self._used, reached = _accumulate(*view, *table, sign, self._used, limit, keyframe.depth.size)
        if reached < keyframe.depth.size:
            _accumulate(*view, *table, -sign, self._used, limit, reached)
        return reached == keyframe.depth.size


def _table(slots: int) -> tuple[np.ndarray, np.ndarray]:
    """Keys, and sums of 1, the position inside the voxel in 256ths, and the colour."""
    return np.full(slots, EMPTY, np.int64), np.zeros((slots, 7), np.int32)


@numba.njit(cache=True, nogil=True, inline="always")
def _slot(keys: np.ndarray, key: int) -> int:
    """The slot that holds `key`, or the empty one where it belongs (Fibonacci hashing, linear probing)."""
    mask = len(keys) - 1
    slot = ((key ^ (key >> 31)) * -7046029254386353131 >> 32) & mask
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & mask
    return slot


@numba.njit(cache=True, nogil=True)
def _accumulate(
    depth: np.ndarray,
    color: np.ndarray,
    intrinsics: np.ndarray,
    pose: np.ndarray,
    voxel_pixels: float,
    keys: np.ndarray,
    sums: np.ndarray,
    sign: int,
    used: int,
    limit: int,
    end: int,
) -> tuple[int, int]:
    """Sum the first `end` pixels into the table. Returns the slots in use and the pixel reached."""
    height, width = depth.shape
    columns = (np.arange(width) - intrinsics[2]) / intrinsics[0]
    # Pixel (u, v) is used if a voxel there is under three times as wide as the largest power of two in u | v.
    finest = voxel_pixels * MILLIMETRES / 3
    last, slot = EMPTY, 0
    for v in range(height):
        row = (v - intrinsics[3]) / intrinsics[1]
        for u in range(min(width, end - v * width)):
            both = u | v | 1024
            if depth[v, u] * float(both & -both) < finest:
                continue
            d = depth[v, u] / MILLIMETRES
            x = int(
                np.floor(256 * ((pose[0, 0] * columns[u] + pose[0, 1] * row + pose[0, 2]) * d + pose[0, 3]))
            )
            y = int(
                np.floor(256 * ((pose[1, 0] * columns[u] + pose[1, 1] * row + pose[1, 2]) * d + pose[1, 3]))
            )
            z = int(
                np.floor(256 * ((pose[2, 0] * columns[u] + pose[2, 1] * row + pose[2, 2]) * d + pose[2, 3]))
            )
            key = (
                (x >> 8 & AXIS_MASK) << 2 * AXIS_BITS | (y >> 8 & AXIS_MASK) << AXIS_BITS | z >> 8 & AXIS_MASK
            )
            if key != last:
                last, slot = key, _slot(keys, key)
                if keys[slot] == EMPTY:
                    if used >= limit:
                        return used, v * width + u
                    keys[slot] = key
                    used += 1
            sums[slot, 0] += sign
            sums[slot, 1] += sign * (x & 255)
            sums[slot, 2] += sign * (y & 255)
            sums[slot, 3] += sign * (z & 255)
            for channel in range(3):
                sums[slot, 4 + channel] += sign * color[v, u, channel]
    return used, end


@numba.njit(cache=True, nogil=True)
def _rehash(keys: np.ndarray, sums: np.ndarray, new_keys: np.ndarray, new_sums: np.ndarray) -> None:
    for old in range(len(keys)):
        if sums[old, 0]:
            slot = _slot(new_keys, keys[old])
            new_keys[slot] = keys[old]
            for column in range(7):
                new_sums[slot, column] = sums[old, column]


@numba.njit(cache=True, nogil=True)
def _means(keys: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean position, in voxels, and mean colour of every occupied voxel."""
    slots = np.nonzero(sums[:, 0])[0]
    points, colors = np.empty((len(slots), 3)), np.empty((len(slots), 3), np.uint8)
    half = 2 ** (AXIS_BITS - 1)
    for row, slot in enumerate(slots):
        for axis in range(3):
            cell = ((keys[slot] >> (2 - axis) * AXIS_BITS & AXIS_MASK) ^ half) - half
            points[row, axis] = cell + (sums[slot, 1 + axis] / sums[slot, 0] + 0.5) / 256
            colors[row, axis] = sums[slot, 4 + axis] // sums[slot, 0]
    return points, colors
