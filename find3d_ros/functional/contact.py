"""A chosen element as a planner needs it: its points, where to touch it, from where, and how it moves."""

import numpy as np

from find3d_ros.functional.bodies import level
from find3d_ros.functional.elements import Element
from find3d_ros.functional.lifting import segment_element
from find3d_ros.functional.looks import Looks
from find3d_ros.functional.motion import motion_of_front, motion_of_object
from find3d_ros.functional.resolver import Pick
from find3d_ros.functional.survey import Survey
from find3d_ros.functional.verdict import Missing
from find3d_ros.results import Segment
from find3d_ros.scene.camera import unit

HAND_HELD = 0.35
"""Metres. A smaller object's handle is mounted on the object, and not on a panel behind it."""
STRONG = 0.08
"""The strength of an element that gets two thirds of the full score."""


def describe_contact(
    label: str, pick: Pick, element: Element, views: int, survey: Survey, looks: Looks
) -> Segment:
    found = segment_element(element, looks, views)
    if found is None:
        raise Missing(f"A {label} was detected, but no view gave a clean mask of it. Look from closer.")
    cloud, view = found
    center, approach = np.percentile(cloud.points, (2, 98), axis=0).mean(axis=0), -element.panel.normal
    holder = pick.holder.instance
    if holder and holder is not element.instance and holder.size.max() < HAND_HELD:
        approach = unit(level(pick.holder.points.mean(axis=0) - center, survey.up))
    sightings = element.instance.sightings
    score = float(pick.fit * (1 - np.exp(-element.strength / STRONG)))
    stamp = max(sighting.keyframe.last_seen(sighting.box) for sighting in sightings)
    motion = motion_of_front(pick.front, survey) if pick.front else motion_of_object(pick.holder, element)
    return Segment(label, score, cloud, center, approach, stamp, len(sightings), view, motion)
