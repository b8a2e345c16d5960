"""Sightings of one thing from several views, gathered into a 3D instance.

Views disagree by a few centimetres, which is more than a handle is thick. So things are associated
first, and points are only compared within an instance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from find3d_ros.functional.sightings import Sighting
from find3d_ros.models.regions import intersection
from find3d_ros.scene.camera import unit
from find3d_ros.scene.keyframe import Keyframe

POSE_ERROR = 0.03
"""Metres by which two views of one point may disagree."""
GUESS_ERROR = 0.12
"""The same, where a sighting's depth is that of its surroundings."""
SUPPORT = 3
"""An instance's score is the mean over this many best views."""


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    sightings: tuple[Sighting, ...]
    """Best first, one per keyframe."""

    @cached_property
    def score(self) -> float:
        """A missing view counts as 40% of the best, so that one lucky box weighs less than three."""
        scores = [sighting.score for sighting in self.sightings[:SUPPORT]]
        return float(np.mean(scores + [0.4 * scores[-1]] * (SUPPORT - len(scores))))

    @cached_property
    def clear_sightings(self) -> tuple[Sighting, ...]:
        """The confident ones, and of those the ones that show the whole thing if there are any."""
        confident = [s for s in self.sightings[:12] if s.score >= 0.4 * self.sightings[0].score]
        return tuple([s for s in confident if not s.cut_off] or confident)

    @cached_property
    def center(self) -> np.ndarray:
        """Least squares over rays and depths, so that it triangulates where depth is missing."""
        return self._located(trust_depth=True)

    @cached_property
    def triangulated(self) -> np.ndarray:
        """The centre of a thing whose boxes hold only the depth of what is behind it."""
        return self._located(trust_depth=False)

    def _located(self, trust_depth: bool) -> np.ndarray:
        normal, right = np.zeros((3, 3)), np.zeros(3)
        for sighting in self.clear_sightings:
            ray = unit(sighting.center - sighting.keyframe.position)
            along, across = np.outer(ray, ray), np.eye(3) - np.outer(ray, ray)
            depth_error = 2 * POSE_ERROR if sighting.measured and trust_depth else 4 * GUESS_ERROR
            box_error = 0.5 * POSE_ERROR + 0.1 * sighting.size.max()
            weight = sighting.score * (across / box_error**2 + along / depth_error**2)
            normal += weight
            right += weight @ sighting.center
        return np.linalg.solve(normal, right)

    @cached_property
    def size(self) -> np.ndarray:
        """Typical width and height of its boxes, in metres."""
        return np.median([sighting.size for sighting in self.clear_sightings], axis=0)

    @cached_property
    def points(self) -> np.ndarray:
        """(N, 3) rough samples of it: those that most of its views have inside their box."""
        sightings = self.clear_sightings
        points = np.concatenate([sighting.points for sighting in sightings])
        inside, in_view = _Views(sightings).test(np.arange(len(sightings)), points[None], 0.5)
        agreed = inside.sum(axis=0) >= 0.75 * in_view.sum(axis=0)
        return points[agreed] if agreed.sum() >= 8 else points

    @cached_property
    def viewpoint(self) -> np.ndarray:
        return np.mean([sighting.keyframe.position for sighting in self.sightings], axis=0)


def gather(name: str, sightings: Sequence[Sighting]) -> list[Instance]:
    """Best first. Two sightings are one thing if each lies inside the other's box, at the other's depth."""
    if not sightings:
        return []
    sightings = sorted(sightings, key=lambda sighting: (sighting.cut_off - 2) * sighting.score)
    views = _Views(sightings)
    points = np.stack([sighting.points for sighting in sightings])
    centers = np.stack([sighting.center for sighting in sightings])
    free, tree, widest = np.ones(len(sightings), bool), KDTree(centers), views.reach.max()
    instances = []
    for seed in range(len(sightings)):
        if not free[seed]:
            continue
        near = np.sort(tree.query_ball_point(centers[seed], views.reach[seed] + widest))
        reach = views.reach[near] + views.reach[seed]
        near = near[free[near] & (np.linalg.norm(centers[near] - centers[seed], axis=1) < reach)]
        there = _share(*views.test(near, points[seed][None]))
        here = _share(*views.test(np.array([seed]), points[near]))
        match = np.where(near == seed, 2.0, np.minimum(there, here))
        best: dict[Keyframe, Sighting] = {}
        for index in near[np.argsort(-match, kind="stable")[: np.count_nonzero(match > 0.5)]]:
            sighting = sightings[index]
            chosen = best.setdefault(sighting.keyframe, sighting)
            # Two boxes apart in one photo are two things, such as the knobs of a double door.
            free[index] = not intersection(chosen.box[None], sighting.box[None]).any()
        instances.append(Instance(name, tuple(sorted(best.values(), key=lambda sighting: -sighting.score))))
    return sorted(instances, key=lambda instance: -instance.score)


def merged(instances: Sequence[Instance]) -> Instance:
    """One instance from several. Where two were seen in one keyframe, the earlier one's sighting stays."""
    best = {s.keyframe: s for instance in reversed(instances) for s in instance.sightings}
    return Instance(instances[0].name, tuple(sorted(best.values(), key=lambda sighting: -sighting.score)))


class _Views:
    """The boxes of many sightings, as frustums to test points against."""

    def __init__(self, sightings: Sequence[Sighting]) -> None:
        cameras = [sighting.keyframe.camera for sighting in sightings]
        focal = np.array([(camera.fx, camera.fy) * 2 for camera in cameras])
        principal = np.array([(camera.cx, camera.cy) * 2 for camera in cameras])
        self._boxes = (np.stack([sighting.box for sighting in sightings]) - principal) / focal
        self._images = (
            np.array([(0, 0, camera.width, camera.height) for camera in cameras]) - principal
        ) / focal
        self._poses = np.stack([sighting.keyframe.camera_from_world[:3] for sighting in sightings])
        self._depths = np.array([sighting.depth for sighting in sightings])
        self._errors = np.array([POSE_ERROR if sighting.measured else GUESS_ERROR for sighting in sightings])
        self.reach = 0.6 * np.array([sighting.size.max() for sighting in sightings]) + 3 * self._errors

    def test(
        self, which: np.ndarray, points: np.ndarray, slack: float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Whether (V or 1, G, 3) points are inside the boxes of V (or 1) views, and inside their images."""
        poses = self._poses[which]
        local = points @ poses[:, :, :3].transpose(0, 2, 1) + poses[:, None, :, 3]
        z = np.maximum(local[..., 2:], 1e-6)
        xy = local[..., :2] / z
        boxes, images = self._boxes[which, None], self._images[which, None]
        pad = slack * self._errors[which, None, None] / z
        in_view = ((xy > images[..., :2]) & (xy < images[..., 2:])).all(axis=-1)
        inside = ((xy > boxes[..., :2] - pad) & (xy < boxes[..., 2:] + pad)).all(axis=-1)
        at_depth = np.abs(z[..., 0] - self._depths[which, None]) < self.reach[which, None] + 0.05 * z[..., 0]
        return inside & at_depth & in_view, in_view


def _share(inside: np.ndarray, in_view: np.ndarray) -> np.ndarray:
    """Of the points in view, the share inside the box; low if hardly any are in view."""
    return inside.sum(axis=-1) / np.maximum(in_view.sum(axis=-1), 0.25 * inside.shape[-1])
