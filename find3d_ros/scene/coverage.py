"""Which surfaces the keyframes have seen, from which direction and how closely."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from find3d_ros.scene.camera import Camera, transform, unit

CELL_SIZE = 0.15
"""Metres. Larger than depth noise and pose drift, so that neither looks like a new surface."""
SAMPLE_COLUMNS = 48


def sampled(depth: np.ndarray, camera: Camera) -> tuple[np.ndarray, Camera]:
    """As few of a depth image's pixels as coverage needs, and their intrinsics."""
    step = max(1, min(camera.width // SAMPLE_COLUMNS, camera.height))
    first = step // 2
    depth = depth[first::step, first::step].astype(np.float32)
    intrinsics = (camera.intrinsics - (0, 0, first, first)) / step
    return depth, Camera(depth.shape[1], depth.shape[0], *intrinsics)


def view_cells(
    depth: np.ndarray, camera: Camera, world_from_camera: np.ndarray, ignored: np.ndarray | None = None
) -> np.ndarray:
    """Sorted int64 codes of (place, viewing direction, octave of range) for `sampled` depth in metres.

    Pixels without a reading count at the median depth, since a black door is worth a keyframe too.
    """
    rows, columns = np.nonzero(np.ones(depth.shape, bool) if ignored is None else ~ignored)
    z = depth[rows, columns]
    if not (valid := z > 0).any():
        return np.zeros(0, np.int64)
    z = np.where(valid, z, np.median(z[valid]))
    rays = camera.rays(np.stack([columns, rows], axis=-1))
    points = transform(world_from_camera, rays * z[:, None])
    place = np.floor(points / CELL_SIZE).astype(np.int64) % 2**16
    direction = np.round(2 * unit(points - world_from_camera[:3, 3])).astype(np.int64) + 2
    octave = np.clip(np.floor(np.log2(z)), -3, 4).astype(np.int64) + 3
    return np.unique(place @ (2**44, 2**28, 2**12) + direction @ (2**9, 2**6, 2**3) + octave)


class Coverage:
    """Keyframes go by their ids here."""

    def __init__(self) -> None:
        self.cells: dict[int, np.ndarray] = {}
        self._counts: Counter[int] = Counter()

    def put(self, keyframe: int, cells: np.ndarray) -> None:
        if keyframe in self.cells:
            if self.cells[keyframe] is cells:
                return
            self.remove(keyframe)
        self.cells[keyframe] = cells
        self._counts.update(cells.tolist())

    def remove(self, keyframe: int) -> None:
        for cell in self.cells.pop(keyframe).tolist():
            self._counts[cell] -= 1
            if not self._counts[cell]:
                del self._counts[cell]

    def novelty(self, cells: np.ndarray) -> float:
        """Share of `cells` that no keyframe covers."""
        return sum(cell not in self._counts for cell in cells.tolist()) / len(cells)

    def similarity(self, keyframe: int, cells: np.ndarray) -> float:
        """Share of a keyframe's cells that `cells` covers too."""
        own = self.cells[keyframe]
        return len(np.intersect1d(own, cells, assume_unique=True)) / max(1, len(own))

    def least_needed(self) -> Iterator[int]:
        """Keyframes in the order in which losing them costs least: each given the loss of those before.

        A surface that few keyframes see weighs most, from whichever side they see it.
        """
        keyframes = list(self.cells)
        places = [np.unique(self.cells[keyframe] >> 12) for keyframe in keyframes]
        owner = np.repeat(np.arange(len(keyframes)), [len(own) for own in places])
        _, place, counts = np.unique(np.concatenate(places), return_inverse=True, return_counts=True)
        gone = np.zeros(len(keyframes), bool)
        for _ in keyframes:
            need = np.bincount(owner, 1.0 / np.maximum(counts[place], 1) ** 2, len(keyframes))
            index = int(np.argmin(np.where(gone, np.inf, need)))
            gone[index] = True
            counts[place[owner == index]] -= 1
            yield keyframes[index]
