"""From a noun phrase to the bodies that it may mean, each with how well it fits."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, permutations, product

import numpy as np

from find3d_ros.functional.appearance import attribute_fits, colour_fit, quality_fit, size_fits
from find3d_ros.functional.bodies import Body, Match, ramp
from find3d_ros.functional.choices import choose
from find3d_ros.functional.detection import detect
from find3d_ros.functional.instances import Instance
from find3d_ros.functional.looks import Looks
from find3d_ros.functional.relations import degree
from find3d_ros.functional.scope import Scope
from find3d_ros.functional.survey import Survey
from find3d_ros.functional.verdict import MIN_FIT, RIVAL, Missing, decide
from find3d_ros.recent import Recent
from find3d_ros.results import Status
from find3d_ros.scene.camera import unit
from find3d_ros.tasks.task import Relation, Thing
from find3d_ros.tasks.wording import describe, describe_relation

SURROUNDINGS = ("wall", "floor", "ceiling")
SIBLING_REACH = 0.3
MAX_GAP = 2.5
"""Metres. No relation holds between bodies that are farther apart."""
MAX_REJECTED = 8
"""Once the second model has turned down so many bodies in a row, the weaker ones are not asked about."""


class Grounder:
    def __init__(
        self, survey: Survey, looks: Looks, source: Callable[[str], list[Body]] | None = None
    ) -> None:
        """`source` gives the candidates for a name; by default, those of the detector."""
        self.survey, self.looks, self.up = survey, looks, survey.up
        self._source = source or (lambda name: detect(name, survey, looks))
        self._bodies: dict[str, list[Body]] = {}
        self._placed: Recent[tuple[list[Match], np.ndarray]] = Recent(64)

    def bodies(self, name: str) -> list[Body]:
        if name not in self._bodies:
            self._bodies[name] = self._source(name)
        return self._bodies[name]

    def find(self, thing: Thing, wanted: Callable[[Body], bool] | None = None) -> list[Match]:
        """Verified matches, best first. Raises Missing, naming the first constraint that none meets.

        Bodies that are not `wanted` may be left out, to save verifying them.
        """
        matches = self.candidates(thing)
        if wanted and not thing.choices and not thing.size:  # Those two compare with the unwanted as well.
            with suppress(Missing):
                return self.verified(
                    thing, [m for m in matches if m.fit >= RIVAL * matches[0].fit and wanted(m.body)]
                )
        return self.chosen(thing, self.verified(thing, matches))

    def candidates(self, thing: Thing) -> list[Match]:
        """What meets the cheap constraints: name, colour, whole and relations."""
        matches = [Match(body, 1.0) for body in self.bodies(thing.name)]
        matches = _scaled(matches, lambda body: 1.0, f"No {thing.name} was seen.")
        if colour := thing.colour:
            matches = _scaled(
                matches, lambda body: colour_fit(body, colour), f"No {colour} {thing.name} was seen."
            )
        if thing.whole:
            wholes = self.find(thing.whole)
            matches = _scaled(
                matches,
                lambda body: max(whole.fit * holds(whole.body, body.center) for whole in wholes),
                f"No {thing.name} was seen on {describe(thing.whole)}.",
            )
        for relation in thing.relations:
            reason = f"No {thing.name} was seen {describe_relation(relation)}."
            try:
                matches = _scaled(
                    matches, lambda body, relation=relation: self.relates(body, relation), reason
                )
            except Missing:
                for landmark in relation.landmarks:
                    if landmark.name not in SURROUNDINGS:
                        self.find(landmark)  # If it is the landmark that is missing, say so.
                raise
        return matches

    def verified(self, thing: Thing, matches: Sequence[Match]) -> list[Match]:
        """What also meets the constraints that cost a model run."""
        checked: list[Match] = []
        for match in sorted(matches, key=lambda match: -match.fit):
            if len(checked) >= MAX_REJECTED and not any(each.fit for each in checked[-MAX_REJECTED:]):
                break
            best = max((each.fit for each in checked), default=0.0)
            if match.fit > 0.5 * best or thing.choices or thing.size:
                checked.append(Match(match.body, match.fit * _believed(match.body)))
        narrowed = thing.colour or thing.relations or thing.whole
        plain = describe(replace(thing, choices=(), size=None, qualities=(), any=False)).removeprefix("the ")
        matches = _scaled(checked, lambda body: 1.0, f"No {plain if narrowed else thing.name} was seen.")
        qualities = thing.qualities
        if thing.colour and len(matches) > 1 and all(match.body.instance for match in matches):
            qualities += (thing.colour,)  # Where pixels leave several objects, the second model is asked too.
        for quality in qualities:
            reason = f"No {quality} {thing.name} was seen."
            matches = _scaled(matches, lambda body, word=quality: quality_fit(body, word, self.looks), reason)
        if thing.size:
            bodies = [match.body for match in matches]
            fits = dict(zip(bodies, size_fits(bodies, thing.size, self.up), strict=True))
            matches = _scaled(matches, fits.__getitem__, f"No {thing.size} {thing.name} was seen.")
        return matches

    def chosen(self, thing: Thing, matches: Sequence[Match]) -> list[Match]:
        """Those that the phrase's choices pick, of the ones that fit about equally well."""
        if not thing.choices:
            return list(matches)
        rivals = [match for match in matches if match.fit >= 0.5 * matches[0].fit]
        ahead = np.mean([match.body.toward_viewer for match in rivals], axis=0)
        if np.linalg.norm(ahead) < 0.5 and any(c.side not in ("top", "bottom") for c in thing.choices):
            return rivals  # They face different ways, so that left and right are not defined.
        axes = np.stack([np.cross(self.up, unit(ahead)), self.up, unit(ahead)])
        positions = np.array([axes @ match.body.center for match in rivals])
        sizes = np.array([[np.ptp(match.body.span(axis)) for axis in axes[:2]] for match in rivals])
        if picked := [rivals[index] for index in choose(positions, sizes, thing.choices)]:
            return picked
        raise Missing(f"Saw {len(rivals)} of {thing.name}, but none is {describe(thing)}.")

    def among(
        self, siblings: Sequence[Body], thing: Thing, positions: np.ndarray, sizes: np.ndarray
    ) -> dict[int, float]:
        """Indices and fits of the parts of one whole that a phrase may mean. See `choose` for the arrays.

        The whole is known to meet the relations, so here they only say which part meets them best.
        """
        fits = attribute_fits(siblings, thing, self.looks, self.up)
        for relation in thing.relations:
            degrees = np.array([self.relates(sibling, relation, SIBLING_REACH) for sibling in siblings])
            fits *= degrees / degrees.max() if degrees.any() else 1.0
        kept = np.arange(len(siblings))
        if thing.choices:
            kept = np.flatnonzero(fits >= RIVAL * fits.max())
            kept = kept[choose(positions[kept], sizes[kept], thing.choices)]
        return {index: float(fits[index]) for index in kept.tolist()}

    def relates(self, body: Body, relation: Relation, reach: float = 1.0) -> float:
        """How well the relation holds with its best landmarks. Only those that would matter are verified."""
        if relation.landmarks[0].name in SURROUNDINGS:
            low = body.span(self.up)[0] - self.survey.lowest
            return (
                ramp(low, 0.6, 0.3) if (relation.kind, relation.landmarks[0].name) == ("on", "floor") else 1.0
            )
        options = [self._landmarks_near(body, landmark) for landmark in relation.landmarks]
        groups = (
            permutations(options[0], 2)
            if relation.landmarks[1:] == relation.landmarks[:1]
            else product(*options)
        )
        hoped = [
            (
                degree(relation.kind, body, [each.body for each in group], self.up, reach)
                * min(e.fit for e in group),
                group,
            )
            for group in groups
            if not any(_is_same(body, each.body) for each in group)
        ]
        best = 0.0
        for hope, group in sorted(hoped, key=lambda pair: -pair[0])[:4]:
            if hope > max(best, MIN_FIT * reach**4):
                best = max(best, hope * min(_believed(each.body) for each in group))
        return best

    def _landmarks_near(self, body: Body, thing: Thing) -> list[Match]:
        def place() -> tuple[list[Match], np.ndarray]:
            matches = (
                self.find(thing) if thing.choices or thing.size or thing.qualities else self.candidates(thing)
            )
            return matches, np.array([(*match.body.center, match.body.radius) for match in matches])

        matches, balls = self._placed.get(thing, place)
        gaps = np.linalg.norm(balls[:, :3] - body.center, axis=1) - balls[:, 3] - body.radius
        return list(compress(matches, gaps < MAX_GAP))


def holds(body: Body, point: np.ndarray) -> float:
    """How surely a point is on a body: inside most of its boxes, at their depth."""
    if body.instance is None:
        return ramp(np.linalg.norm(body.points - point, axis=1).min(), 0.25, 0.15)
    votes = []
    for sighting in body.instance.clear_sightings:
        pixel, depth = sighting.keyframe.project(point)
        if sighting.keyframe.camera.contains(pixel):
            pad = 0.02 * sighting.keyframe.camera.fx / sighting.depth
            inside = (pixel > sighting.box[:2] - pad).all() and (pixel < sighting.box[2:] + pad).all()
            votes.append(inside and abs(depth - sighting.depth) < 0.1 + 0.4 * sighting.size.max())
    return ramp(np.mean(votes), 0.3, 0.7) if votes else 0.0


def _believed(body: Body) -> float:
    return ramp(body.belief, 0.5, 0.9)


def _is_same(a: Body, b: Body) -> bool:
    return a is b or (a.name == b.name and math.dist(a.center, b.center) < 0.05)


def _scaled(matches: Sequence[Match], fit: Callable[..., float], reason: str) -> list[Match]:
    scaled = [Match(match.body, match.fit * fit(match.body)) for match in matches]
    if kept := [match for match in scaled if match.fit >= MIN_FIT]:
        return sorted(kept, key=lambda match: -match.fit)
    raise Missing(reason)


@dataclass(frozen=True, eq=False)
class FoundObject:
    status: Status
    reason: str
    instances: tuple[Instance, ...] = ()
    """Best first; one if the status is `ok`. Each has its box in every keyframe that saw it."""


def find_object(thing: Thing, grounder: Grounder, scope: Scope) -> FoundObject:
    """The object that a phrase means."""
    try:
        matches = grounder.find(thing, lambda body: scope.reaches(body.points))
        matches = scope.inside(
            matches, lambda match: min(match.body.points, key=partial(math.dist, scope.center))
        )
    except Missing as missing:
        return FoundObject(Status.NOT_FOUND, str(missing))
    status, reason, count = decide([match.fit for match in matches], thing)
    return FoundObject(status, reason, tuple(m.body.instance for m in matches[:count] if m.body.instance))
