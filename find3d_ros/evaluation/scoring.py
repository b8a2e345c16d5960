"""One answer, compared with the truth on the laser scan's vertices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from find3d_ros.evaluation.sample import Query, Truth, no_vertices
from find3d_ros.results import Answer, Status

TRANSFER_RADIUS = 0.01
"""A scan vertex is predicted if it lies within so many metres of a segment's cloud, whatever the method."""
REACH = 0.05
"""A segment is on the right element if its centre lies within so many metres of it."""
MOTIONS = {"trans": "slide", "rot": "turn"}
OPENING = ("hook_pull", "pinch_pull", "hook_turn")


@dataclass(frozen=True, eq=False)
class Prediction:
    vertices: np.ndarray
    """Sorted scan vertex indices."""
    score: float


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: str
    method: str
    query: Query
    status: Status
    reason: str
    seconds: float
    predictions: tuple[Prediction, ...]
    excluded: np.ndarray
    on_target: bool
    """Whether there are segments, and each is on an element of the answer."""
    approach_error: float | None
    """Degrees; only where the answer is on target and the true approach is known."""
    motion_right: bool | None = None
    """Only where the answer is on target, and on a drawer or a door. `unknown` is not right."""

    @property
    def unsafe(self) -> bool:
        return self.status is Status.OK and not self.on_target

    @cached_property
    def overlap(self) -> tuple[float, float, float]:
        """IoU, precision and recall of all predicted vertices against all true ones."""
        predicted = np.unique(np.concatenate([no_vertices(), *(each.vertices for each in self.predictions)]))
        true = np.unique(np.concatenate([no_vertices(), *(self.query.instances or ())]))
        shared = len(np.intersect1d(predicted, true))
        return iou(predicted, true), shared / max(len(predicted), 1), shared / max(len(true), 1)

    def summary(self) -> dict[str, Any]:
        """The row that `find3d eval --json` prints. What cannot be known is null."""
        query, scored = self.query, self.query.instances is not None
        overlap = [round(share, 4) if query.instances else None for share in self.overlap]
        return {
            "scene": self.scene,
            "id": query.id,
            "method": self.method,
            "task": query.text,
            "tags": list(query.tags),
            "present": bool(query.instances) if scored else None,
            "status": self.status.value,
            "reason": self.reason,
            **dict(zip(("iou", "precision", "recall"), overlap, strict=True)),
            "unsafe": self.unsafe if scored else None,
            "approach_error": None if self.approach_error is None else round(self.approach_error, 1),
            "seconds": round(self.seconds, 3),
        }


def judge(scene: str, method: str, truth: Truth, query: Query, answer: Answer) -> Outcome:
    """An `ambiguous` answer counts as its first candidate."""
    segments = answer.segments[:1] if answer.status is Status.AMBIGUOUS else answer.segments
    predictions = tuple(
        Prediction(np.setdiff1d(transfer(each.cloud.points, truth.points), truth.cropped), float(each.score))
        for each in segments
    )
    target = truth.points[np.concatenate([no_vertices(), *(query.instances or ())])]
    distances = [np.linalg.norm(target - each.center, axis=1).min(initial=np.inf) for each in segments]
    on_target, error = bool(distances and max(distances) <= REACH), None
    if on_target and query.approach is not None:
        cosines = np.clip([each.approach @ np.array(query.approach) for each in segments], -1, 1)
        error = float(np.degrees(np.arccos(cosines)).mean())
    motion = MOTIONS.get(query.motion or "") if on_target and query.affordance in OPENING else None
    right = None if motion is None else all(each.motion.kind == motion for each in segments)
    verdict = answer.status, answer.reason, answer.seconds
    return Outcome(scene, method, query, *verdict, predictions, truth.excluded, on_target, error, right)


def transfer(cloud: np.ndarray, scan: np.ndarray) -> np.ndarray:
    """Indices of the (N, 3) `scan` vertices within `TRANSFER_RADIUS` of the (M, 3) `cloud`."""
    if not len(cloud):
        return no_vertices()
    low, high = cloud.min(axis=0) - TRANSFER_RADIUS, cloud.max(axis=0) + TRANSFER_RADIUS
    nearby = np.flatnonzero(((scan >= low) & (scan <= high)).all(axis=1))
    distances, _ = KDTree(cloud).query(scan[nearby], distance_upper_bound=TRANSFER_RADIUS)
    return nearby[np.isfinite(distances)]


def iou(first: np.ndarray, second: np.ndarray) -> float:
    """Of two sets of indices; 0 if both are empty."""
    return len(np.intersect1d(first, second)) / max(len(np.union1d(first, second)), 1)
