"""An answer before all keyframes are indexed: look where it matters, and stop once that changes nothing."""

from collections.abc import Callable
from itertools import chain, zip_longest

import numpy as np

from find3d_ros.graph.backlog import Backlog, Progress
from find3d_ros.graph.support import Cameras
from find3d_ros.query.decide import Verdict
from find3d_ros.results import Status
from find3d_ros.scene.scene import Snapshot

CLOSER = 3
"""The nearest views of an element that must bear an `ok` out."""
GROWTH = 0.25
"""While there is only a doubtful answer, each round adds this share of views of its candidates."""
SAME_PLACE = 0.05
"""Metres."""


def settling_part(
    snapshot: Snapshot, backlog: Backlog, judge: Callable[[Snapshot], Verdict], progress: Progress
) -> Snapshot | None:
    """An indexed part of the scene that shows all of its surfaces, and whose `ok` stood a closer look.

    None if the task needs every keyframe. A refusal always does, since any of them may overturn it.
    """
    if not backlog.is_long(waiting := backlog.waiting(snapshot)):
        return None
    cameras, left, more = Cameras(snapshot.keyframes), set(waiting), backlog.needed(snapshot, waiting)
    before = np.full(3, np.inf)
    while left := left.difference(more):
        backlog.index(snapshot, more, progress)
        verdict = judge(part := backlog.indexed_part(snapshot))
        is_ok = verdict.status is Status.OK
        places = [each.elements[0].center for each, _ in verdict.candidates]
        if is_ok and np.linalg.norm(places[0] - before) < SAME_PLACE:
            return part
        views = (filter(left.__contains__, cameras.showing(place)) for place in places)
        nearest = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*views)))))
        if not nearest:
            return part if is_ok else None
        more = nearest[: CLOSER if is_ok else max(CLOSER, round(GROWTH * (len(waiting) - len(left))))]
        before = places[0] if is_ok else np.full(3, np.inf)
    return None
