"""What a query returns, to Python, CLI and ROS callers alike. Metres, in the scene's world frame."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np


class Status(str, Enum):
    OK = "ok"
    AMBIGUOUS = "ambiguous"
    NOT_FOUND = "not_found"


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray
    """(N, 3) float32."""
    colors: np.ndarray
    """(N, 3) uint8 RGB."""

    def __len__(self) -> int:
        return len(self.points)


@dataclass(frozen=True, eq=False)
class View:
    """A photo in which a segment was seen."""

    image: np.ndarray
    """(H, W, 3) uint8 RGB."""
    mask: np.ndarray
    """(H, W) bool."""


@dataclass(frozen=True, eq=False)
class Segment:
    """One element or part."""

    label: str
    score: float
    """0 to 1. It ranks segments; it is no calibrated probability."""
    cloud: Cloud
    center: np.ndarray
    """(3,)."""
    approach: np.ndarray
    """(3,) unit vector into the surface that the segment is mounted on."""
    stamp: float
    """When it was last seen, in seconds on the frames' clock."""
    views: int
    """Number of keyframes that support it."""
    best_view: View | None = None

    def summary(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "score": round(float(self.score), 3),
            "center": [round(float(x), 4) for x in self.center],
            "approach": [round(float(x), 4) for x in self.approach],
            "points": len(self.cloud),
        }


@dataclass(frozen=True, eq=False)
class Answer:
    """With `ok`, every segment belongs to the answer, as a drawer's two knobs do. With `ambiguous`, the
    segments are candidates, best first. With `not_found` there are none."""

    task: str
    status: Status
    reason: str
    segments: tuple[Segment, ...] = ()
    affordance: str = ""
    seconds: float = 0.0
    """The query's own time, without loading and indexing."""

    def summary(self) -> dict[str, Any]:
        """The answer as `find3d segment --json` prints it."""
        return {
            "task": self.task,
            "status": self.status.value,
            "reason": self.reason,
            "affordance": self.affordance,
            "seconds": round(self.seconds, 3),
            "instances": [segment.summary() for segment in self.segments],
        }
