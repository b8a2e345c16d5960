"""How well a spatial relation holds between bodies, from 0 to 1. Distances are metres.

Left and right are as seen when facing the subject's front.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from find3d_ros.functional.bodies import Body, level, ramp
from find3d_ros.scene.camera import unit


def degree(kind: str, subject: Body, landmarks: Sequence[Body], up: np.ndarray, reach: float = 1.0) -> float:
    """`reach` scales how far apart things may be. Among the doors of one cabinet it is short."""
    if subject.slices:
        return max(
            degree(kind, each, landmarks, up, reach)
            for each in (replace(subject, slices=()), *subject.slices)
        )
    other = landmarks[0]
    match kind:
        case "on":
            return max(_rests_on(subject, other, up), _is_fixed_to(subject, other))
        case "topped_by":
            return _rests_on(other, subject, up)
        case "under":
            return _over(other, subject, up)
        case "above":
            return _over(subject, other, up)
        case "next_to":
            return _near(subject, other, up, 0.8 * reach) * (1 - 0.5 * _rests_on(other, subject, up))
        case "left_of" | "right_of":
            right = np.cross(up, subject.toward_viewer)
            return _beyond(subject, other, right if kind == "right_of" else -right) * _near(
                subject, other, up, 1.5 * reach
            )
        case "in_front_of" | "behind":
            ahead = subject.toward_viewer if kind == "in_front_of" else -subject.toward_viewer
            aside = _gap(subject, other, np.cross(up, ahead))
            in_order = ramp((subject.center - other.center) @ ahead, -0.05, 0.1)
            return in_order * ramp(aside, 0.5, 0.0) * _near(subject, other, up, 1.5 * reach)
        case "between":
            rays = unit(level(np.stack([landmark.center for landmark in landmarks]) - subject.center, up))
            nearness = min(_near(subject, landmark, up, 1.5 * reach) for landmark in landmarks)
            return ramp(rays[0] @ rays[1], 0.1, -0.4) * nearness
    raise ValueError(f"unknown relation {kind!r}")


def _rests_on(upper: Body, lower: Body, up: np.ndarray) -> float:
    (bottom, top), surface = upper.span(up), lower.span(up)[1]
    # A sink is set into its worktop, and a box around a thing takes in some of what it stands on.
    touches = ramp(bottom - surface, 0.35, 0.18) * ramp(bottom - surface, -0.45, -0.25)
    return touches * ramp(top - surface, -0.15, -0.05) * ramp(_overhang(upper, lower, up), 0.3, 0.1)


def _is_fixed_to(subject: Body, other: Body) -> float:
    """As a switch is on a pillar: far smaller than it, and within its outline."""
    sizes = [np.linalg.norm(np.ptp(body.points, axis=0)) for body in (subject, other)]
    return ramp(float(sizes[0] / sizes[1]), 0.4, 0.25) * ramp(
        cdist([subject.center], other.points).min(), 0.2, 0.1
    )


def _over(upper: Body, lower: Body, up: np.ndarray) -> float:
    higher = ramp(upper.span(up)[0] - lower.center @ up, -0.1, 0.05)
    overhang = min(_overhang(upper, lower, up), _overhang(lower, upper, up))
    # Of three doors below a wide sink, the middle one is the one under it.
    right = np.cross(up, lower.toward_viewer)
    aside = (
        (upper.center - lower.center) @ right / max(0.1, *(np.ptp(b.span(right)) / 2 for b in (upper, lower)))
    )
    return higher * ramp(overhang, 0.45, 0.1) * float(np.exp(-0.6 * aside**2))


def _overhang(body: Body, base: Body, up: np.ndarray) -> float:
    """How far one body's centre lies outside another's footprint."""
    outside = []
    for axis in (base.toward_viewer, np.cross(up, base.toward_viewer)):
        low, high = base.span(axis)
        outside.append(max(0.0, low - body.center @ axis, body.center @ axis - high))
    return math.hypot(*outside)


def _near(a: Body, b: Body, up: np.ndarray, reach: float) -> float:
    """Falls from 1, where they touch, to a third at `reach`. A difference in height counts half."""
    squash = np.eye(3) - 0.5 * np.outer(up, up)
    nearest = cdist(a.points @ squash, b.points @ squash).min(axis=0)
    return float(np.exp(-((np.percentile(nearest, 5) / reach) ** 2)))


def _beyond(subject: Body, other: Body, direction: np.ndarray) -> float:
    """Whether the subject lies past the other along a direction, rather than level with it."""
    low, high = other.span(direction)
    return ramp(subject.center @ direction, (low + high) / 2, max(high, (low + high) / 2 + 0.05))


def _gap(a: Body, b: Body, direction: np.ndarray) -> float:
    (a_low, a_high), (b_low, b_high) = a.span(direction), b.span(direction)
    return max(0.0, a_low - b_high, b_low - a_high)
