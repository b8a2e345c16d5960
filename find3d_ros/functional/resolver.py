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
SURE_STRENGTH = 0.055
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
    front: Front | None = None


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
        if part is None or not any(holds(holders[0].body, element.center) for element in self._elements):
            found = task.target if holders[0].body.name == task.target.name else holder
            raise Missing(f"Found {describe(found)}, but no {task.element} on it.")
        raise Missing(f"Found {describe(holder)}, but not {describe(replace(part, whole=None))} in it.")

    @cached_property
    def _fronts(self) -> list[Front]:
        return find_fronts([e for e in self._elements if alike(e.instance.name, "handle")], self._survey)

    @cached_property
    def _furniture(self) -> dict[Body, Furniture]:
        return {piece.body: piece for piece in find_furniture(self._fronts, self._looks)}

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

        def among(sureness: float, strength: float) -> dict[Front, float]:
            fronts = [f for f in piece.fronts if f.is_a(part.name, sureness) and f.strength >= strength]
            return self._select(fronts, piece, part, holder) if fronts else {}

        chosen, doubt = among(0.5, 0.25 * strongest), ""
        # Counting is only as good as the least sure sibling, so the choice must hold with and without those.
        if part.choices and not chosen.keys() <= among(0.12, 0).keys() & among(0.5, SURE_STRENGTH).keys():
            doubt = (
                f"Not every {part.name} was seen well enough to count them. Look from closer, then ask again."
            )
        if part.choices and any(_is_crowded(front, piece) for front in chosen):
            doubt = (
                "The handles are too close together to be counted safely. Look from closer, then ask again."
            )
        if unseen := [choice.side for choice in part.choices if piece.unseen(choice.side)]:
            doubt = f"The {unseen[0]} end of the {holder.name} has not been seen. Look at it, then ask again."
        return [
            Pick(front.elements, match.fit * fit, match.body, doubt, front) for front, fit in chosen.items()
        ]

    def _select(
        self, fronts: list[Front], piece: Furniture, part: Thing, holder: Thing
    ) -> dict[Front, float]:
        """The fronts of one piece that the phrase may mean, with their fits."""
        columns, fits = [piece.column(front) for front in fronts], np.ones(len(fronts))
        if part.colour:
            fits *= [colour_fit(column, part.colour) for column in columns]
        if part.size:
            fits *= size_fits(columns, part.size, self._survey.up)
        narrowing = part.relations if piece.width > RUN or not part.choices else ()
        if piece.width > RUN and holder.name not in ("counter", "island"):
            narrowing += holder.relations
        for relation in narrowing:
            degrees = np.array([self._grounder.relates(column, relation) for column in columns])
            fits *= degrees / max(degrees.max(), 1e-9)
        kept = np.arange(len(fronts))
        if part.choices:
            kept = np.flatnonzero(fits >= RIVAL * fits.max())
            positions = piece.fronts[0].panel.coordinates(np.array([fronts[i].center for i in kept]))
            kept = kept[choose(positions, np.array([fronts[i].size for i in kept]), part.choices)]
        return {fronts[i]: float(fits[i]) for i in kept}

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
        if alike(own[0].instance.name, "handle") and not (part and part.choices):
            groups = [group for group in groups if not any(_is_keyhole(group[0], other) for other in own)]
        if part and part.name == "drawer":
            groups = [
                front.elements for front in self._fronts if front.is_a("drawer") and front.elements[0] in own
            ]
        if not (part and part.choices and groups):
            sure = max([0.1, *(0.8 * group[0].strength for group in groups)])
            fits = [ramp(group[0].strength / sure, 0.35, 1.0) for group in groups]
            return [Pick(group, match.fit * fit, body) for group, fit in zip(groups, fits, strict=True)]
        positions = np.array(
            [own[0].panel.coordinates(np.mean([e.center for e in g], axis=0)) for g in groups]
        )
        sizes = np.array([np.maximum(group[0].extent, 0.03) for group in groups])
        return [Pick(groups[index], match.fit, body) for index in choose(positions, sizes, part.choices)]


def _is_crowded(front: Front, piece: Furniture) -> bool:
    """Whether its stack has handles so close that the detector merges them, and a gap where one may be lost."""
    places = front.panel.coordinates(np.array([other.center for other in piece.fronts]))
    pitches = np.diff(np.sort(places[np.abs(places[:, 0]) < 0.1, 1]))
    return len(pitches) > 1 and pitches.min() < 0.1 and pitches.max() > 1.6 * pitches.min()


def _is_keyhole(element: Element, handle: Element) -> bool:
    """A smaller fitting just above or below a handle is its lock or its plate, not a second handle."""
    x, y, _ = np.abs(handle.panel.coordinates(element.center))
    is_lesser = element.extent.max() < 0.7 * handle.extent.max() and element.strength < 2 * handle.strength
    return bool(x < 0.1 and y < 0.15 and is_lesser)


def _split(task: Task) -> tuple[Thing | None, Thing]:
    """The part that is chosen among siblings, if the task names one, and the object that holds it."""
    target = task.target
    if target.whole:
        whole = target.whole
        while whole.whole and whole.name in FRONTS:  # "The left knob of the top drawer of ..."
            target, whole = whole, whole.whole
        return target, whole
    return (target, Thing("cabinet")) if target.name in FRONTS else (None, target)
