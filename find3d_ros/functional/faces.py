"""How far a flat face goes on around a point of it: until the cameras see past its plane."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from find3d_ros.functional.mounting import Panel
from find3d_ros.functional.survey import Survey
from find3d_ros.scene.keyframe import Keyframe

SIDES = ("left", "bottom", "right", "top")
_DIRECTIONS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
_DISTANCES = np.arange(1, 120) * 0.025
MAX_HIDDEN = 0.6
"""Metres of a face that may be hidden or without depth before it is taken to have ended."""


@dataclass(frozen=True, eq=False)
class Face:
    edges: np.ndarray
    """Coordinates on the panel, in the order of `SIDES`."""
    unseen: frozenset[str]
    """Sides where it is the cameras' view that ends, so that the face may go on."""


def face_around(panel: Panel, views: Sequence[Keyframe], survey: Survey) -> Face:
    points = panel.points(_DIRECTIONS[:, None] * _DISTANCES[:, None])
    on, past = np.zeros((2, 4, len(_DISTANCES)))
    # Views of the handle seldom show the top of a tall cabinet, so ask those that look up there too.
    higher = facing_views(replace(panel, origin=panel.points(np.array([0, 0.7]))), survey)
    for keyframe in {*views[:8], *higher[:4]}:
        pixels, depths = keyframe.project(points)
        ahead = panel.coordinates(keyframe.unproject(pixels))[..., 2]
        tolerance = 0.03 + 0.004 * depths**2 + 0.025 * _DISTANCES
        on += np.abs(ahead) < tolerance
        past += ahead < -1.5 * tolerance
    past[points @ survey.up < survey.lowest] = np.inf
    reaches, unseen = [], set()
    for side, direction, is_on, is_past in zip(SIDES, _DIRECTIONS, on > past, past > on, strict=True):
        seen = np.append(0.0, _DISTANCES[is_on & (np.cumsum(is_past) == 0)])
        reaches.append(seen[np.argmax(np.diff(seen, append=np.inf) > MAX_HIDDEN)])
        beyond = panel.points(direction * (reaches[-1] + 0.06))
        at_floor = side == "bottom" and beyond @ survey.up < survey.floor + 0.2
        if not at_floor and not survey.in_view(beyond).any():
            unseen.add(side)
    return Face(np.maximum(reaches, 0.04) * (-1, -1, 1, 1), frozenset(unseen))


def facing_views(panel: Panel, survey: Survey) -> list[Keyframe]:
    """Keyframes that see a panel's origin; the near, square-on and centred first."""

    def merit(keyframe: Keyframe) -> float:
        pixel, depth = keyframe.project(panel.origin)
        off_centre = np.abs(pixel / (keyframe.camera.width, keyframe.camera.height) - 0.5).max()
        return panel.facing(keyframe) ** 2 * (1 - off_centre) / np.sqrt(depth)

    views = [k for k in survey.views_of(panel.origin + 0.03 * panel.normal, 0.0) if panel.facing(k) > 0.2]
    return sorted(views, key=merit, reverse=True)
