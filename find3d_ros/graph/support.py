"""From single views' log odds to a track's: what counts is the share of fair views that show it."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from find3d_ros.graph.memo import Memo
from find3d_ros.graph.observation import Observation
from find3d_ros.graph.tracks import Track, track
from find3d_ros.scene.camera import unit
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Snapshot

ALIKE = 8
"""More views than this are too much alike to add evidence."""
AGREEMENT = 0.25
FAIR_RANGE = 1.25
"""A view had a fair chance if it is at most this many times as far as those that found the thing."""
MISSED = -3.0
"""The log odds that a view stands for, if it had that chance and shows nothing."""

WORKTOP = 0.9
EYE = 1.35
"""Metres above the floor of a worktop, and of a camera that has not seen the floor."""


class Cameras:
    def __init__(self, keyframes: Sequence[Keyframe]) -> None:
        self.keyframes = keyframes
        self._projections = np.stack([keyframe.projection for keyframe in keyframes])

    def tracks(self, observations: Sequence[Observation], memo: Memo) -> list[tuple[Track, int]]:
        """Each with its misses."""
        tracks = track(observations, memo)
        return list(zip(tracks, self.misses(tracks).tolist(), strict=True))

    def nearer(self, keyframe: Keyframe, points: np.ndarray) -> np.ndarray:
        """For (N, 3) points, how many keyframes have each in view from nearer than this one."""
        x, y, z = self._project(points)
        in_view = (np.minimum(x, y) > 0.05 * z) & (np.maximum(x, y) < 0.95 * z)
        return (in_view & (z < keyframe.project(points)[1] - 1e-6)).sum(axis=0)

    def showing(self, point: np.ndarray, count: int | None = None) -> list[Keyframe]:
        """The keyframes that have a point well in view and unhidden, nearest first."""
        x, y, z = self._project(point[None])[..., 0]
        rows = np.flatnonzero((np.minimum(x, y) > 0.05 * z) & (np.maximum(x, y) < 0.95 * z))

        def shows(keyframe: Keyframe) -> bool:
            pixel, depth = keyframe.project(point)
            return not (keyframe.withholds(pixel) or keyframe.depth_at(pixel) < depth - 0.12)

        return list(islice(filter(shows, (self.keyframes[row] for row in rows[np.argsort(z[rows])])), count))

    def _project(self, points: np.ndarray) -> np.ndarray:
        """(3, keyframes, N) homogeneous image coordinates."""
        return (self._projections[..., :3] @ points.T + self._projections[..., 3:]).swapaxes(0, 1)

    def misses(self, tracks: Sequence[Track]) -> np.ndarray:
        """For each track, the keyframes that have its place well in view and unhidden, but no observation.
        One that is nearer than those that found it counts for more."""
        centers, counts = np.reshape([each.center for each in tracks], (-1, 3)), np.zeros(len(tracks))
        depths, sides = np.reshape([(each.depth, each.side) for each in tracks], (-1, 2)).T
        sights = unit(np.reshape([each.viewpoint for each in tracks], (-1, 3)) - centers)
        x, y, z = self._project(centers)
        margin = 0.04 * z + 0.3 * sides
        fair = (np.minimum(x, y) > margin) & (np.maximum(x, y) < z - margin) & (z < FAIR_RANGE * depths)
        slack = (
            0.08 + 0.5 * sides + 0.015 * depths**2
        )  # Its place is only as good as the views that found it.
        found = [{each.keyframe for each in own.observations} for own in tracks]
        for index in np.flatnonzero(fair.any(axis=1)).tolist():
            keyframe, rows = self.keyframes[index], np.flatnonzero(fair[index])
            pixels, ranges = keyframe.project(centers[rows])
            is_occluded = keyframe.depth_at(pixels) < 0.95 * ranges - slack[rows]
            hidden = is_occluded | keyframe.withholds(pixels)
            is_same_side = (unit(keyframe.position - centers[rows]) * sights[rows]).sum(axis=1) > 0
            is_missed = is_same_side & ~hidden & [keyframe not in found[row] for row in rows]
            counts[rows] += is_missed * np.minimum(depths[rows] / ranges, 2) ** 2
        return counts.round().astype(int)


def pooled(logits: np.ndarray, misses: int) -> np.ndarray:
    """(views, ...) log odds as one. The better half of the views decides, and their agreement adds to it."""
    ranked = -np.sort(-np.concatenate([logits, np.full((misses, *logits.shape[1:]), MISSED)]), axis=0)
    shares = np.diff(np.minimum(np.arange(len(ranked) + 1) / (0.5 * len(ranked) + 0.5), 1))
    mean = np.tensordot(shares, ranked, 1)
    return mean + AGREEMENT * np.log(min(len(ranked), ALIKE)) * np.clip(mean + 1, -2, 2)


def levels(snapshot: Snapshot) -> tuple[float, float]:
    """Heights of the lowest surface seen, and of the floor."""
    sample, steps = snapshot.keyframes[:: max(1, len(snapshot.keyframes) // 50)], (np.arange(16) + 0.5) / 16
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    heights = np.vstack([k.unproject(grid * (k.camera.width, k.camera.height)) for k in sample]) @ snapshot.up
    eye, heights = float(np.median([k.position @ snapshot.up for k in sample])), heights[np.isfinite(heights)]
    lowest = float(np.percentile(heights, 1)) if len(heights) else eye
    is_floor = eye - lowest > WORKTOP and np.count_nonzero(heights < lowest + 0.08) > 0.03 * len(heights)
    return lowest, lowest if is_floor else min(lowest, eye - EYE)
