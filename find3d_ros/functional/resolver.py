"""From a task's target to the elements that it may mean.

There are three kinds of target. A drawer or a cabinet's door is a front of some furniture. A switch or a
tap is its own element. Anything else, such as a mug or a room's door, is an object with an element on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from find3d_ros.functional.appearance import colour_fit, size_fits
from find3d_ros.functional.bodies import Body, Match, ramp
from find3d_ros.functional.choices import choose
from find3d_ros.functional.elements import Element
from find3d_ros.functional.fronts import Front, find_fronts
from find3d_ros.functional.furniture import Furniture, find_furniture
from find3d_ros.functional.looks import Looks
from find3d_ros.functional.objects import Grounder, holds
from find3d_ros.functional.survey import Survey
from find3d_ros.functional.verdict import MIN_FIT, RIVAL, Missing
from find3d_ros.functional.vocabulary import STORAGE, alike
from find3d_ros.tasks.task import Task, Thing
from find3d_ros.tasks.wording import describe

FRONTS = ("drawer", "door", "compartment")
SELF_STANDING = ("socket", "plug", "tap", "thermostat", "remote", "keypad", "keyboard", "light switch")
RUN = 1.8
"""Metres. A wider face is a run of cabinets, and "the cabinet under the sink" is one part of it."""


@dataclass(frozen=True, eq=False)
class Pick:
    """One possible answer."""

    elements: tuple[Element, ...]
    fit: float
    holder: Body
    doubt: str = ""
    """Why it cannot be trusted even if it has no rival."""


def is_own_element(task: Task) -> bool:
    """Whether the target is found as an object, and nothing smaller is looked for on it."""
    name = task.target.name
    return name in SELF_STANDING or (name.split()[-1] == task.element and not task.target.whole)


class Resolver:
    """Resolves targets among one set of elements."""

    def __init__(self, elements: Sequence[Element], objects: Grounder) -> None:
        self._elements, self._objects = elements, objects
        self._survey: Survey = objects.survey
        self._looks: Looks = objects.looks
        self._grounder = Grounder(objects.survey, objects.looks, self._bodies)

    def holders(self, task: Task) -> list[Match]:
        """The context objects that may carry the element, best first."""
        target = task.target
        if is_own_element(task):
            return self._grounder.find(target)
        if target.name == "door" and not target.whole:
            try:
                return self._grounder.find(target)
            except Missing:
                if not target.relations and not target.choices:
                    raise  # Bare, it is a room's door. "The left door under the sink" may be a cabinet's.
        part, holder = _split(task)
        if part is None:
            return self._grounder.find(holder)
        # Where a part is, its whole is. A part's own colour is looked at later.
        return self._grounder.find(replace(holder, relations=holder.relations + part.relations))

    def picks(self, task: Task, holders: Sequence[Match]) -> list[Pick]:
        """Best first. Raises Missing if no holder has the element."""
        part, holder = _split(task)
        picks: list[Pick] = []
        for match in holders:
            if is_own_element(task) and match.body.instance:
                element = Element(match.body.instance, match.body.instance.score, self._survey.up)
                picks.append(Pick((element,), match.fit, match.body))
            elif match.body in self._furniture:
                picks += self._on_furniture(part, holder, match)
            else:
                picks += self._on_object(None if match.body.name == task.target.name else part, match)
        if picks := [pick for pick in picks if pick.fit >= MIN_FIT]:
            return sorted(picks, key=lambda pick: (-round(pick.fit, 2), -pick.elements[0].strength))
        if part is None or holders[0].body.name == task.target.name:
            raise Missing(f"Found {describe(task.target)}, but no {task.element} on it.")
        raise Missing(f"Found {describe(holder)}, but not {describe(replace(part, whole=None))} in it.")

    @cached_property
    def _fronts(self) -> list[Front]:
        return find_fronts([e for e in self._elements if alike(e.instance.name, "handle")], self._survey)

    @cached_property
    def _furniture(self) -> dict[Body, Furniture]:
        return {piece.body: piece for piece in find_furniture(self._fronts, self._survey, self._looks)}

    def _bodies(self, name: str) -> list[Body]:
        if name not in STORAGE:
            return self._objects.bodies(name)
        pieces = [body for body, piece in self._furniture.items() if piece.goes_by(name) > 0.5]
        # Furniture whose handles are too small for the index is still worth a closer look.
        bare = [
            b for b in self._objects.bodies(name) if not any(holds(b, front.center) for front in self._fronts)
        ]
        return pieces + bare

    def _on_furniture(self, part: Thing | None, holder: Thing, match: Match) -> list[Pick]:
        piece, part = self._furniture[match.body], part or Thing("compartment")
        strongest = max(front.strength for front in piece.fronts)
        fronts = [f for f in piece.fronts if f.is_a(part.name) and f.strength > 0.25 * strongest]
        fits = np.full(len(fronts), match.fit)
        if part.colour:
            fits *= [colour_fit(piece.column(front), part.colour) for front in fronts]
        narrowing = part.relations if piece.width > RUN or not part.choices else ()
        if piece.width > RUN and holder.name not in ("counter", "island"):
            narrowing += holder.relations
        for relation in narrowing if fronts else ():
            degrees = np.array([self._grounder.relates(piece.column(front), relation) for front in fronts])
            fits *= degrees / max(degrees.max(), 1e-9)
        if part.size and fronts:
            fits *= size_fits([piece.column(front) for front in fronts], part.size, self._survey.up)
        if part.choices and fronts:
            rivals = np.flatnonzero(fits >= RIVAL * fits.max())
            positions = np.array([piece.fronts[0].panel.coordinates(fronts[i].center) for i in rivals])
            kept = rivals[choose(positions, np.array([fronts[i].size for i in rivals]), part.choices)]
            fronts, fits = [fronts[i] for i in kept], fits[kept]
        return [Pick(front.elements, fit, match.body) for front, fit in zip(fronts, fits, strict=True)]

    def _on_object(self, part: Thing | None, match: Match) -> list[Pick]:
        body = match.body
        own = [element for element in self._elements if holds(body, element.center) > 0.5]
        if body.instance:  # An element is a good deal smaller than what it is on.
            own = [
                element for element in own if element.instance.size.prod() < 0.5 * body.instance.size.prod()
            ]
        if not own:
            return []
        groups = [(element,) for element in own if element.strength > 0.4 * own[0].strength]
        if part and part.name == "drawer":
            groups = [
                front.elements for front in self._fronts if front.is_a("drawer") and front.elements[0] in own
            ]
        if not (part and part.choices and groups):
            fits = [ramp(group[0].strength / own[0].strength, 0.3, 0.8) for group in groups]
            return [Pick(group, match.fit * fit, body) for group, fit in zip(groups, fits, strict=True)]
        positions = np.array(
            [own[0].panel.coordinates(np.mean([e.center for e in g], axis=0)) for g in groups]
        )
        sizes = np.array([np.maximum(group[0].extent, 0.03) for group in groups])
        return [Pick(groups[index], match.fit, body) for index in choose(positions, sizes, part.choices)]


def _split(task: Task) -> tuple[Thing | None, Thing]:
    """The part that is chosen among siblings, if the task names one, and the object that holds it."""
    target = task.target
    if target.whole:
        whole = target.whole
        while whole.whole and whole.name in FRONTS:  # "The left knob of the top drawer of ..."
            target, whole = whole, whole.whole
        return target, whole
    return (target, Thing("cabinet")) if target.name in FRONTS else (None, target)
