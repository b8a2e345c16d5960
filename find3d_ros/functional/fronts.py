"""Drawer fronts and cabinet doors, found from their handles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from find3d_ros.functional.elements import Element
from find3d_ros.functional.mounting import Panel
from find3d_ros.functional.survey import Survey
from find3d_ros.scene.keyframe import Keyframe

MAX_DRAWER_HEIGHT = 0.45
VIEWS = 4


@dataclass(frozen=True, eq=False)
class Front:
    elements: tuple[Element, ...]
    """Its handle, or its pair of knobs."""
    drawer: float
    """0 for surely a door, 1 for surely a drawer."""
    size: np.ndarray
    """Rough width and height, in metres."""
    views: tuple[Keyframe, ...]
    """Keyframes that face it, best first."""

    @property
    def panel(self) -> Panel:
        return self.elements[0].panel

    @property
    def center(self) -> np.ndarray:
        return np.mean([element.center for element in self.elements], axis=0)

    @property
    def strength(self) -> float:
        return max(element.strength for element in self.elements)

    def is_a(self, name: str) -> bool:
        return name not in ("drawer", "door") or (self.drawer > 0.5) == (name == "drawer")


def find_fronts(elements: Sequence[Element], survey: Survey) -> list[Front]:
    """One front per handle on an upright panel, or per pair that shares a drawer."""
    upright = [element for element in elements if abs(element.panel.normal @ survey.up) < 0.3]
    views = {element: facing_views(element.panel, survey) for element in upright}
    seen = {element: _detector_says(element.panel, views[element][:VIEWS], survey) for element in upright}
    fronts, taken = [], set()
    for element in upright:
        if element in taken or not views[element]:
            continue
        drawer_score, door_score, rectangle = seen[element]
        places = {other: element.panel.coordinates(other.center) for other in upright if other is not element}
        beside = {other: place for other, place in places.items() if abs(place[2]) < 0.12}
        stacked = any(abs(x) < 0.07 and 0.08 < abs(y) < 0.42 for x, y, _ in beside.values())
        # A bar that stands upright is on a door, and handles close above one another are on drawers.
        upright_bar = element.extent[1] > max(0.07, 1.4 * element.extent[0])
        odds = (
            (drawer_score - max(0.17, 1.3 * door_score)) / 0.04 + (2.5 if stacked else -1.5) - 6 * upright_bar
        )
        own = [element]
        if odds > 0:
            own += [
                other
                for other, (x, y, _) in beside.items()
                if other not in taken
                and abs(y) < 0.04
                and _holds(rectangle, x)
                and _holds(seen[other][2], -x)
            ][:1]
        taken.update(own)
        width = (
            abs(places[own[1]][0]) + 0.15
            if len(own) > 1
            else float(np.clip(np.ptp(rectangle[::2]), 0.25, 1.0))
        )
        size = np.array([width, 0.1] if odds > 0 else [0.1, 0.45])
        fronts.append(Front(tuple(own), float(expit(odds)), size, tuple(views[element])))
    return fronts


def facing_views(panel: Panel, survey: Survey) -> list[Keyframe]:
    """Keyframes that see a panel's origin; the near, square-on and centred first."""

    def merit(keyframe: Keyframe) -> float:
        pixel, depth = keyframe.project(panel.origin)
        off_centre = np.abs(pixel / (keyframe.camera.width, keyframe.camera.height) - 0.5).max()
        return panel.facing(keyframe) ** 2 * (1 - off_centre) / np.sqrt(depth)

    views = [k for k in survey.views_of(panel.origin + 0.03 * panel.normal, 0.0) if panel.facing(k) > 0.2]
    return sorted(views, key=merit, reverse=True)


def _detector_says(
    panel: Panel, views: Sequence[Keyframe], survey: Survey
) -> tuple[float, float, np.ndarray]:
    """Mean scores of drawer-shaped and door-shaped boxes around the origin, and the drawer's rectangle."""
    drawers, doors, rectangles = [0.0], [0.0], [np.zeros(4)]
    for keyframe in views:
        boxes, scores = survey.boxes(keyframe, ["drawer", "cabinet door"])
        on_panel = panel.rectangles(keyframe, boxes)
        around = (on_panel[:, :2] < -0.02).all(axis=1) & (on_panel[:, 2:] > 0.02).all(axis=1)
        width, height = (on_panel[:, 2:] - on_panel[:, :2]).T
        whole = boxes[:, 3] < 0.99 * keyframe.camera.height - 1  # Cut off below, a door looks like a drawer.
        as_drawer = scores[:, 0] * (around & whole & (height < MAX_DRAWER_HEIGHT) & (width > 0.9 * height))
        drawers.append(as_drawer.max())
        doors.append((scores[:, 1] * (around & (height > 0.35) & (width < 0.8))).max())
        rectangles.append(on_panel[np.argmax(as_drawer)] * (as_drawer.max() > 0))
    good = np.array(drawers) >= 0.6 * max(drawers)
    count = max(1, len(views))
    return sum(drawers) / count, sum(doors) / count, np.median(np.array(rectangles)[good], axis=0)


def _holds(rectangle: np.ndarray, x: float) -> bool:
    return bool(rectangle[0] + 0.02 < x < rectangle[2] - 0.02)
