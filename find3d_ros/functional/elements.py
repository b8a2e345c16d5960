"""The small things that a hand touches: handles, knobs, buttons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from find3d_ros.functional.bodies import ramp
from find3d_ros.functional.instances import Instance, gather, merged
from find3d_ros.functional.mounting import Panel, panel_behind
from find3d_ros.functional.sightings import Sighting
from find3d_ros.functional.survey import Survey
from find3d_ros.models.regions import area, intersection

MIN_SIGHTING = 0.025
MIN_STRENGTH = 0.04


@dataclass(frozen=True, eq=False)
class Element:
    instance: Instance
    strength: float
    """The detector's score, less for being missed in views that should have shown it."""
    up: np.ndarray

    @property
    def center(self) -> np.ndarray:
        return self.instance.center

    @cached_property
    def place(self) -> list[float]:
        """`center` as plain numbers, for comparing every pair of elements."""
        return self.center.tolist()

    @cached_property
    def panel(self) -> Panel:
        return panel_behind(self.instance, self.up)

    @cached_property
    def extent(self) -> np.ndarray:
        """Width and height on its panel, from the view that faces it best."""
        sighting = max(self.instance.clear_sightings, key=lambda each: self.panel.facing(each.keyframe))
        return np.diff(self.panel.rectangles(sighting.keyframe, sighting.box[None])[0].reshape(2, 2), axis=0)[
            0
        ]


def gather_elements(kind: str, sightings: Sequence[Sighting], survey: Survey) -> list[Element]:
    """Strongest first."""
    instances = [instance for instance in gather(kind, sightings) if instance.score > 0.6 * MIN_STRENGTH]
    elements = sorted((_element(instance, survey) for instance in instances), key=lambda each: -each.strength)
    kept: list[Element] = []
    for element in elements:
        near = [each for each in kept if math.dist(each.place, element.place) < 0.5]
        original = next((each for each in near if _echoes(element.instance, each.instance)), None)
        if original is None:
            kept.append(element)
        elif np.linalg.norm(original.center - element.center) < 0.06:
            kept[kept.index(original)] = _element(merged([original.instance, element.instance]), survey)
    return sorted((each for each in kept if each.strength >= MIN_STRENGTH), key=lambda each: -each.strength)


def _element(instance: Instance, survey: Survey) -> Element:
    # Only views about as near as those that found it had a fair chance.
    reach = 1.3 * np.median([sighting.depth for sighting in instance.sightings])
    chances = {
        k for k in survey.views_of(instance.center) if np.linalg.norm(k.position - instance.center) < reach
    }
    found = {sighting.keyframe for sighting in instance.sightings}
    rate = (len(found) + 0.5) / (len(chances | found) + 1)
    return Element(instance, instance.score * (0.3 + 0.7 * ramp(rate, 0.1, 0.6)), survey.up)


def _echoes(weaker: Instance, stronger: Instance) -> bool:
    """Whether most boxes of one lie on the other: it is a piece of it, or the same thing at a wrong depth."""
    own = {sighting.keyframe: sighting.box for sighting in stronger.sightings}
    votes = []
    for sighting in weaker.sightings[:6]:
        box = own.get(sighting.keyframe)
        if box is None:
            pixels, _ = sighting.keyframe.project(stronger.points)
            box = np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])
        shared = intersection(sighting.box[None], box[None])[0, 0]
        votes.append(shared > 0.35 * min(area(sighting.box), area(box)))
    return np.mean(votes) >= 0.5
