"""Words that tell the candidates of an ambiguous answer apart. Each, asked back, selects its candidate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.distance import pdist

from find3d_ros.graph.nodes import SceneGraph, centers_of
from find3d_ros.query.counting import SIBLING_REACH
from find3d_ros.query.goal import Goal
from find3d_ros.query.hypotheses import Hypothesis
from find3d_ros.tasks.task import Choice, Thing
from find3d_ros.tasks.things import picked
from find3d_ros.tasks.wording import describe

LEVEL = 0.04
"""Metres within which two candidates are in one row or column."""


def phrases(
    goal: Goal,
    candidates: Sequence[Hypothesis],
    graph: SceneGraph,
    selects: Callable[[str, Hypothesis], bool],
) -> list[str]:
    """A place among the others where one `selects` the candidate, and else its node."""
    firsts = [each.elements[0] for each in candidates]
    places = centers_of(firsts) @ firsts[0].plane.axes[:2].T
    is_on_one = goal.element and len({each.holder for each in candidates}) == 1
    subject = replace(goal.element, whole=goal.holder) if goal.element and is_on_one else goal.holder
    # A place is counted within a room, so it cannot tell one room's from another's.
    is_one_room = pdist(centers_of(firsts)).max(initial=0) < SIBLING_REACH
    found = []
    for each, own in zip(candidates, places, strict=True):
        attempts = _attempts(subject, places - own) if is_one_room else ()
        working = (text for text in attempts if selects(text, each))
        found.append(next(working, f"node {graph.ids[each.elements[0]]}"))
    return found


def _attempts(subject: Thing, offsets: np.ndarray) -> Iterator[str]:
    in_column, in_row = np.abs(offsets.T) < 3 * LEVEL
    across, down = (
        _places(offsets[in_row, 0], "left", "right"),
        _places(-offsets[in_column, 1], "top", "bottom"),
    )
    overall = _places(offsets[:, 0], "left", "right")
    options: list[tuple[Choice, ...]] = list(product(down, across)) or [(choice,) for choice in down + across]
    for choices in options or [(choice,) for choice in overall]:
        yield describe(picked(subject, *choices))


def _places(offsets: np.ndarray, first: str, last: str) -> list[Choice]:
    """The plainest name for the place of the one at 0 in a line, if it has company."""
    before, after = (len(set(np.round(way[way > LEVEL] / (2 * LEVEL)))) for way in (-offsets, offsets))
    if not before + after:
        return []
    side, rank = (last, 1) if not after else ("middle", 1) if before == after == 1 else (first, before + 1)
    return [Choice(side, rank)]  # type: ignore[arg-type]
