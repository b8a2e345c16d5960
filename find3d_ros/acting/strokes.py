"""A stroke: the rigid motion that a task gives its element."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from find3d_ros.graph.nodes import moving
from find3d_ros.results import Motion, Segment
from find3d_ros.tasks.task import Manner

PRESS, KNOB = 0.012, np.pi / 2
ARC, LINE = np.radians(7.5), 0.05
"""Between waypoints. At a radius of a metre, the chord is 2 mm off."""
_CLOCKWISE = ("clockwise", "right", "up", "on", "lock", "close")
_ANTICLOCKWISE = ("counterclockwise", "left", "down", "off", "unlock", "open")


class NoPath(Exception):
    """The message says why."""


@dataclass(frozen=True, eq=False)
class Stroke:
    touch: Literal["pull", "turn", "press", "lift"]
    motion: Motion = field(default_factory=Motion)
    amount: float = 0.0
    """Metres or radians along `motion`."""
    source: Literal["", "assumed", "seen", "measured"] = "assumed"
    note: str = ""
    lets_go: bool = True
    first: "Stroke | None" = None
    """A lever that is turned before, and held."""
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))
    """From the element's centre to where it is pressed."""

    @cached_property
    def steps(self) -> list[np.ndarray]:
        """4×4 motions from where the element is, one for each waypoint."""
        before = self.first.steps if self.first else []
        count = int(np.ceil(abs(self.amount) / (ARC if self.motion.kind == "turn" else LINE)))
        held, amounts = before[-1] if before else np.eye(4), np.linspace(0, self.amount, count + 1)[1:]
        return before + [moving(self.motion, amount) @ held for amount in amounts]


def pressed(segment: Segment) -> Stroke:
    return Stroke("press", Motion("slide", segment.approach), PRESS)


def switched(segment: Segment, manner: Manner, up: np.ndarray) -> Stroke:
    half, sign = ("lower", -1) if manner.direction in ("off", "down") else ("upper", 1)
    upwards = up - (up @ segment.approach) * segment.approach
    offset = sign * upwards * min(np.ptp(segment.cloud.points @ up) / 4, 0.015)
    note = f"Which way this switch works cannot be seen. The path presses its {half} half."
    return replace(pressed(segment), offset=offset, note="" if manner.direction in ("up", "down") else note)


def turned(segment: Segment, manner: Manner, usual: float = KNOB, pivot: np.ndarray | None = None) -> Stroke:
    """About the element's own axis, or a parallel one through `pivot`."""
    way = manner.way if manner.way in (*_CLOCKWISE, *_ANTICLOCKWISE) else manner.direction
    angle = np.radians(manner.degrees) if manner.degrees else usual * (manner.fraction or 1)
    if angle > 2 * np.pi + 1e-6:
        raise NoPath("A wrist makes one turn at most. Ask for it turn by turn.")
    is_back, is_stated = way in _ANTICLOCKWISE, way in ("clockwise", "counterclockwise", "left", "right")
    note = f"Which way it turns for that cannot be seen. The path turns it {'counter' * is_back}clockwise."
    clockwise = Motion("turn", segment.approach, segment.center if pivot is None else pivot)
    return Stroke("turn", clockwise, -angle if is_back else angle, note="" if is_stated else note)
