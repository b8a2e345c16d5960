"""Ways to refer to one item of a room that fit no other.

A relation is stated only where it clearly holds, and only if no rival comes close to meeting it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from find3d_ros.simulation.item import Placed

ADJACENT = 0.5
"""Largest gap, in metres, between neighbours."""
NOT_NEXT_TO, NOT_BESIDE = 1.0, 2.5
"""A rival must be this far from the landmark for "next to", and for "left of" if it lies on the same side."""


@dataclass(frozen=True)
class Reference:
    colour: str | None = None
    relation: str | None = None
    """Such as "with the TV on top"."""


def references(target: Placed, everything: Sequence[Placed], visible: Sequence[Placed]) -> list[Reference]:
    """Each fits `target` alone among `everything`, and names only landmarks that are `visible`."""
    landmarks = {name: each for each in visible if each is not target and (name := _name(each, everything))}
    found = []
    for colour in (None, target.item.colour) if target.item.is_cabinet else (None,):
        rivals = _rivals(target, everything, colour)
        found += [Reference(colour)] if not rivals else []
        found += [Reference(colour, relation) for relation in _relations(target, rivals, landmarks)]
    return found


def _rivals(target: Placed, everything: Sequence[Placed], colour: str | None) -> list[Placed]:
    item = target.item
    alike = [
        each
        for each in everything
        if each.item.name == item.name or (each.item.is_cabinet and item.is_cabinet)
    ]
    return [each for each in alike if each is not target and colour in (None, each.item.colour)]


def _name(landmark: Placed, everything: Sequence[Placed]) -> str | None:
    """A name that fits nothing else, if it has one."""
    item = landmark.item
    if item.is_cabinet:
        return None if _rivals(landmark, everything, item.colour) else f"{item.colour} {item.name}"
    return None if _rivals(landmark, everything, None) else item.name


def _relations(target: Placed, rivals: list[Placed], landmarks: dict[str, Placed]) -> Iterator[str]:
    neighbours: dict[str, str] = {}
    (left, _, _), (right, _, top) = target.item.bounds
    for name, landmark in landmarks.items():
        low, high = landmark.bounds_in(target)
        if landmark.on is target:
            yield f"with the {name} on top"
        elif target.on is landmark:
            yield f"on the {name}"
        elif landmark.on or target.on or landmark.approach @ target.approach < 0.99:
            continue
        elif left < (low[0] + high[0]) / 2 < right and low[2] > top:
            yield f"under the {name}"
        elif _gap(target, landmark) < ADJACENT and landmark.world_from_item[2, 3] == 0:
            side, sign = ("left", -1) if low[0] > right else ("right", 1)
            neighbours[side] = name
            others = [rival for rival in rivals if rival is not landmark]
            if all(_gap(rival, landmark) > NOT_NEXT_TO for rival in others):
                yield f"next to the {name}"
            same_side = [rival for rival in others if sign * rival.bounds_in(landmark)[:, 0].mean() > 0]
            if all(_gap(rival, landmark) > NOT_BESIDE for rival in same_side):
                yield f"to the {side} of the {name}"
    if len(neighbours) == 2:
        yield f"between the {neighbours['right']} and the {neighbours['left']}"


def _gap(one: Placed, other: Placed) -> float:
    """Distance between two items' footprints."""
    (low, high), (other_low, other_high) = one.bounds_in(other), other.item.bounds
    return float(np.linalg.norm(np.maximum(np.maximum(low - other_high, other_low - high), 0)[:2]))
