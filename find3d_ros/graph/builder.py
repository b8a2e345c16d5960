"""The scene graph's only writer."""

import math
import time
from collections.abc import Iterator

from find3d_ros.graph.calibration import Calibration
from find3d_ros.graph.identities import Identities
from find3d_ros.graph.looks import Looks
from find3d_ros.graph.revision import Revision
from find3d_ros.models.suite import Models
from find3d_ros.scene.scene import Scene, Snapshot


class Builder:
    def __init__(self, models: Models, scene: Scene, calibration: Calibration) -> None:
        self.looks, self.calibration, self.identities = Looks(models, scene), calibration, Identities()
        self.latest: Revision | None = None
        self._steps: Iterator[None] | None = None

    def revision(self, snapshot: Snapshot) -> Revision:
        """Of an indexed snapshot that is not empty, or of the indexed part of one."""
        last = self.latest and (self.latest.snapshot.revision, len(self.latest.snapshot.keyframes))
        if self.latest is None or last != (snapshot.revision, len(snapshot.keyframes)):
            self.latest = Revision(snapshot, self.looks, self.calibration, self.identities, self.latest)
            self._steps = None
        return self.latest

    def work(self, snapshot: Snapshot, seconds: float = math.inf) -> bool:
        """Spend about so long on what queries would otherwise wait for. False once nothing is left."""
        revision, deadline = self.revision(snapshot), time.perf_counter() + seconds
        steps, self._steps = self._steps or revision.steps(), None  # After an error, start again.
        is_unfinished = any(time.perf_counter() > deadline for _ in steps)
        self._steps = steps
        return is_unfinished

    def forget(self, identities: Identities | None = None) -> None:
        """Let go of the last snapshot, and of all that was worked out for it. No id is given out twice."""
        self.latest = self._steps = None
        last, self.identities = self.identities.last, identities or Identities()
        self.identities.last = max(self.identities.last, last)
