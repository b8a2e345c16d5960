"""Ids that stay with an element from one answer to the next."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from find3d_ros.results import Segment

SAME_PLACE = 0.03
"""Metres. More than an element's centre shifts with new views, and less than the nearest two are apart."""


class Identities:
    def __init__(self) -> None:
        self._centers = np.zeros((0, 3))
        self._labels: list[str] = []

    def named(self, segments: Sequence[Segment]) -> tuple[Segment, ...]:
        """The segments with their ids, from 1. An element in a new place gets a new one."""
        named: list[Segment] = []
        for segment in segments:
            distances = np.linalg.norm(self._centers - segment.center, axis=1)
            distances[[label != segment.label for label in self._labels]] = np.inf
            distances[[each.id - 1 for each in named]] = np.inf
            if distances.min(initial=np.inf) < SAME_PLACE:
                row = int(np.argmin(distances))
                self._centers[row] = segment.center
            else:
                row, self._centers = len(distances), np.vstack([self._centers, segment.center])
                self._labels.append(segment.label)
            named.append(replace(segment, id=row + 1))
        return tuple(named)
