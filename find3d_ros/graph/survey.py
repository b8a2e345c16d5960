"""Which keyframes are most worth the models' time. No model is asked.

A scan shows most surfaces many times over, and much of what it shows is bare wall and floor.
"""

import heapq
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from find3d_ros.graph.support import levels
from find3d_ros.scene.camera import unit
from find3d_ros.scene.coverage import CELL_SIZE
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Snapshot

COLUMNS, ROWS, PATCH = 40, 30, 8
CONTRAST = 0.12
"""A patch is bare if no pixel differs from its neighbours by this share of their brightness."""
FINEST = 1.2
"""Metres. A closer view shows a handle no better, and less of what it is on."""
FAIR = 0.7
"""A view with this share of the best one's clarity is as good."""
NEW = 0.25
"""A keyframe is needed if this share of what it shows is in no chosen one, or less clear there."""


class Survey:
    def __init__(self) -> None:
        self._sights: WeakKeyDictionary[Keyframe, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()

    def needed(self, snapshot: Snapshot, waiting: Sequence[Keyframe]) -> list[Keyframe]:
        """Those of `waiting` that, with the snapshot's other keyframes, show every marked surface well.

        The newest and those that showed a change come first. Each of the others adds most to those before it.
        """
        keyframes, left = snapshot.keyframes, set(waiting)
        for keyframe in keyframes:
            if keyframe not in self._sights:
                self._sights[keyframe] = _sights(keyframe)
        points, clarity = map(np.concatenate, zip(*map(self._sights.__getitem__, keyframes), strict=True))
        codes = np.floor(points / CELL_SIZE).astype(np.int64) % 2**20 @ (2**40, 2**20, 1)
        places = np.unique(codes, return_inverse=True)[1]
        best = np.zeros(len(places))
        np.maximum.at(best, places, clarity)
        worth = np.minimum(clarity, FAIR * best[places]) ** 2 * (
            points @ snapshot.up > levels(snapshot)[1] + 0.08
        )
        cuts = np.cumsum([len(self._sights[keyframe][1]) for keyframe in keyframes])[:-1]
        views = list(zip(np.split(places, cuts), np.split(worth, cuts), strict=True))
        first = [each for each in reversed(waiting) if not each.is_routine or each is keyframes[-1]]
        left.difference_update(first)
        return first + [keyframes[row] for row in _cover(views, [each in left for each in keyframes])]


def _cover(views: Sequence[tuple[np.ndarray, np.ndarray]], is_open: Sequence[bool]) -> Iterator[int]:
    """Greedy set cover over views of (places, worth). Gains only fall, so few are worked out again."""
    shown = np.zeros(sum(len(places) for places, _ in views))
    queue: list[tuple[float, int]] = []
    for row, (places, worth) in enumerate(views):
        if is_open[row]:
            heapq.heappush(queue, (-worth.sum(), row))
        else:
            np.maximum.at(shown, places, worth)
    while queue:
        places, worth = views[row := heapq.heappop(queue)[1]]
        gain = (worth - shown[places]).clip(0).sum()
        if gain <= NEW * worth.sum():
            continue
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, row))
        else:
            np.maximum.at(shown, places, worth)
            yield row


def _sights(keyframe: Keyframe) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) points on what is not bare, one to a place, and from 0 to 1 how clearly it shows each."""
    fractions = np.stack(np.meshgrid(*((np.arange(count) + 0.5) / count for count in (COLUMNS, ROWS))), -1)
    pixels = fractions * (keyframe.camera.width, keyframe.camera.height) - 0.5
    grey = cv2.cvtColor(keyframe.color(), cv2.COLOR_RGB2GRAY)
    light = np.log(
        cv2.resize(grey, (PATCH * COLUMNS, PATCH * ROWS), interpolation=cv2.INTER_AREA) + np.float32(12)
    )
    edges = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, np.ones((3, 3)))
    points = keyframe.unproject(pixels, depths := keyframe.depth_at(pixels))
    kept = (edges.reshape(ROWS, PATCH, COLUMNS, PATCH).max(axis=(1, 3)) > CONTRAST) & np.isfinite(depths)
    rays = np.nan_to_num(points - keyframe.position)
    facing = np.abs((unit(np.cross(*np.gradient(rays, axis=(0, 1)))) * unit(rays)).sum(axis=-1))
    is_at_border = np.abs(fractions - 0.5).max(axis=-1) > 0.45
    clarity = (np.minimum(FINEST / depths, 1) * (1 + facing) / 2 / (1 + is_at_border))[kept]
    order = np.argsort(-clarity)
    rows = order[np.unique(points[kept][order] // CELL_SIZE, axis=0, return_index=True)[1]]
    return points[kept][rows], clarity[rows]
