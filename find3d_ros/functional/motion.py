"""How the thing behind an element moves when it is opened. Unknown, unless what was seen shows it."""

import numpy as np

from find3d_ros.functional.bodies import Body
from find3d_ros.functional.elements import Element
from find3d_ros.functional.fronts import Front
from find3d_ros.functional.mounting import Panel
from find3d_ros.functional.survey import Survey
from find3d_ros.results import Motion

SURE = 0.8
HINGED = ("door", "fridge", "freezer", "microwave", "oven", "dishwasher", "washing machine", "dryer")
"""Objects that open on a hinge. Windows and wardrobes may slide."""


def motion_of_front(front: Front, survey: Survey) -> Motion:
    if front.drawer > SURE:
        return Motion("slide", front.panel.normal)
    if front.drawer > 1 - SURE:
        return Motion()
    panel, outlines = front.panel, []
    for keyframe in front.views[:4]:
        boxes, scores = survey.boxes(keyframe, ["cabinet door"])
        rectangles = panel.rectangles(keyframe, boxes)
        width, height = (rectangles[:, 2:] - rectangles[:, :2]).T
        around = (rectangles[:, :2] < 0).all(axis=1) & (rectangles[:, 2:] > 0).all(axis=1)
        uncut = keyframe.camera.contains(boxes.reshape(-1, 2, 2), 3).all(axis=1)
        merit = scores[:, 0] * (around & uncut & (width > 0.2) & (width < 0.75) & (height > 0.3))
        outlines += [rectangles[np.argmax(merit)]] if merit.max() > 0.1 else []
    return _turn(panel, outlines)


def motion_of_object(body: Body, element: Element) -> Motion:
    if body.name not in HINGED or body.instance is None:
        return Motion()
    sightings = [s for s in body.instance.clear_sightings if element.panel.facing(s.keyframe) > 0.7]
    # A box around a whole appliance is its door's outline only from the front, and with both sides in view.
    sightings = [s for s in sightings if s.box[0] > 2.5 and s.box[2] < s.keyframe.camera.width - 3.5]
    return _turn(element.panel, [element.panel.rectangles(s.keyframe, s.box[None])[0] for s in sightings[:4]])


def _turn(panel: Panel, outlines: list[np.ndarray]) -> Motion:
    """The hinge is on the side far from the handle, if two views agree that the handle is near one side."""
    if len(outlines) >= 2:
        left, _, right, _ = np.median(outlines, axis=0)
        hinge = 0 if -left > right else 2
        far, near = max(-left, right), min(-left, right)
        if far > 2.5 * near and np.ptp(np.array(outlines)[:, hinge]) < 0.1:
            point = panel.points(np.array([left if hinge == 0 else right, 0.0]))
            axis = np.cross(panel.origin - point, panel.normal)
            return Motion("turn", axis / np.linalg.norm(axis), point)
    return Motion("turn")
