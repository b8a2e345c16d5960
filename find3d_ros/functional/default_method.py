"""Our method: look once, decide in 3D, and prefer no answer to a wrong one."""

from collections.abc import Callable, Sequence

import numpy as np

from find3d_ros.config import QueryConfig
from find3d_ros.functional.bodies import Match, level
from find3d_ros.functional.elements import MIN_SIGHTING, Element, gather_elements, phrasings, plausible
from find3d_ros.functional.lifting import segment_element
from find3d_ros.functional.locator import choose_views, locate
from find3d_ros.functional.looks import Looks
from find3d_ros.functional.motion import motion_of_front, motion_of_object
from find3d_ros.functional.objects import Grounder
from find3d_ros.functional.resolver import Pick, Resolver, is_own_element
from find3d_ros.functional.scope import Scope
from find3d_ros.functional.sightings import Sighting
from find3d_ros.functional.survey import Survey
from find3d_ros.functional.verdict import RIVAL, Missing, decide
from find3d_ros.functional.views import Crop
from find3d_ros.results import Answer, Segment, Status
from find3d_ros.scene.camera import unit
from find3d_ros.tasks.task import Task

ZOOMS = 2
MASK_VIEWS = 3
HAND_HELD = 0.35
"""Metres. A smaller object's handle is mounted on the object, and not on a panel behind it."""


class DefaultMethod:
    """Answers tasks about one snapshot, and keeps what does not depend on the task."""

    def __init__(self, survey: Survey, looks: Looks) -> None:
        self.survey, self._looks = survey, looks
        self.objects = Grounder(survey, looks)
        self._indexed: dict[str, tuple[list[Sighting], Resolver]] = {}

    def answer(
        self, task: Task, config: QueryConfig, scope: Scope, on_stage: Callable[[str], None]
    ) -> Answer:
        """Raises Missing if the scene lacks something that the task names."""
        on_stage("finding the context object")
        sightings, resolver = self._from_index("handle" if is_own_element(task) else task.element)
        holders = resolver.holders(task)

        if not is_own_element(task):
            on_stage("locating the element")
            crops = self._views([each for each in holders if scope.reaches(each.body.points)], config)
            sightings = sightings + locate(task, crops, self.survey, self._looks)
            resolver = Resolver(gather_elements(task.element, sightings, self.survey), self.objects)
            holders = resolver.holders(task)

        on_stage("resolving relations")
        picks = resolver.picks(task, holders)
        picks = self._confirmed(task, scope.inside(picks, lambda pick: pick.elements[0].center))
        status, reason, count = decide([pick.fit for pick in picks], task.target)
        if status is Status.OK and (doubt := _doubt(task, picks[0])):
            status, reason = Status.AMBIGUOUS, doubt

        segments = []
        for pick in picks[:count]:
            for element in pick.elements:
                on_stage("segmenting")
                segments.append(self._segment(task, pick, element, MASK_VIEWS if count == 1 else 1))
        return Answer(task.text, status, reason, tuple(segments), task.affordance.value)

    def _from_index(self, kind: str) -> tuple[list[Sighting], Resolver]:
        if kind not in self._indexed:
            sightings = plausible(kind, self.survey.sightings(phrasings(kind), MIN_SIGHTING), self.survey)
            self._indexed[kind] = (
                sightings,
                Resolver(gather_elements(kind, sightings, self.survey), self.objects),
            )
        return self._indexed[kind]

    def _views(self, holders: Sequence[Match], config: QueryConfig) -> list[Crop]:
        rivals = [match.body for match in holders if match.fit >= RIVAL * holders[0].fit][:ZOOMS]
        return [crop for body in rivals for crop in choose_views(body, self.survey, config, 1)]

    def _confirmed(self, task: Task, picks: list[Pick]) -> list[Pick]:
        """Without the picks that the VLM, if there is one, says are no such element."""
        if (pointer := self._looks.models.pointer) is None:
            return picks
        best = [pick.elements[0].instance.clear_sightings[0] for pick in picks]
        images = [Crop.around(sighting.keyframe, sighting.box, 3.0, 96).image() for sighting in best]
        verdicts = pointer.confirm(images, f"a {task.element}")
        if kept := [pick for pick, verdict in zip(picks, verdicts, strict=True) if verdict is not False]:
            return kept
        raise Missing(f"The VLM saw no {task.element} where the detector did.")

    def _segment(self, task: Task, pick: Pick, element: Element, views: int) -> Segment:
        found = segment_element(element, self._looks, views)
        if found is None:
            raise Missing(f"A {task.element} was detected, but no view gave a clean mask of it. Look closer.")
        cloud, view = found
        center, approach = np.percentile(cloud.points, (2, 98), axis=0).mean(axis=0), -element.panel.normal
        holder = pick.holder.instance
        if holder and holder is not element.instance and holder.size.max() < HAND_HELD:
            approach = unit(level(pick.holder.points.mean(axis=0) - center, self.survey.up))
        sightings = element.instance.sightings
        score = pick.fit * (1 - np.exp(-element.strength / 0.08))
        stamp = max(sighting.keyframe.stamp for sighting in sightings)
        motion = (
            motion_of_front(pick.front, self.survey) if pick.front else motion_of_object(pick.holder, element)
        )
        return Segment(
            task.element, float(score), cloud, center, approach, stamp, len(sightings), view, motion
        )


def _doubt(task: Task, pick: Pick) -> str:
    if task.unread:
        phrases = " and ".join(f'"{phrase}"' for phrase in task.unread)
        return f"This fits the task but for {phrases}, which was not understood. Reword it or leave it out."
    return pick.doubt
