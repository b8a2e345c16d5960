"""The keyframes that wait to be indexed, and the order in which they are."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from find3d_ros.graph.index import index_keyframes, waiting
from find3d_ros.graph.survey import Survey
from find3d_ros.models.suite import Models
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Scene, Snapshot

Progress = Callable[[Sequence[Sequence[Keyframe]]], Iterable[Sequence[Keyframe]]]
"""Wraps the batches, as `tqdm` does."""
SHORT = 8
"""Batches. So few are not worth choosing among."""


class Backlog:
    def __init__(self, models: Models, scene: Scene) -> None:
        self._models, self._scene, self._survey = models, scene, Survey()
        self._failed: WeakKeyDictionary[Keyframe, float] = WeakKeyDictionary()
        self._plan: tuple[int, list[int]] = (-1, [])
        self._indexed = -1
        """The last revision of the scene in which nothing waited."""

    def waiting(self, snapshot: Snapshot) -> list[Keyframe]:
        keyframes = [] if snapshot.revision == self._indexed else waiting(snapshot, self._models)
        self._indexed = self._indexed if keyframes else snapshot.revision
        return keyframes

    def is_long(self, keyframes: Sequence[Keyframe]) -> bool:
        """The first test spares a saved scene the runtime, which imports torch."""
        return len(keyframes) > SHORT and len(keyframes) > SHORT * self._models.runtime.batch_size

    def needed(self, snapshot: Snapshot, keyframes: Sequence[Keyframe]) -> list[Keyframe]:
        """Of the waiting `keyframes`, those that the rest add little to. The most telling come first."""
        if self._plan[0] != snapshot.revision:
            self._plan = snapshot.revision, [each.id for each in self._survey.needed(snapshot, keyframes)]
        by_id = {each.id: each for each in keyframes}
        return [by_id[id] for id in self._plan[1] if id in by_id]

    def index(self, snapshot: Snapshot, keyframes: Sequence[Keyframe], progress: Progress = iter) -> None:
        for batch in progress(list(self._models.runtime.batches(keyframes))) if keyframes else ():
            index_keyframes(batch, snapshot, self._scene, self._models)

    def indexed_part(self, snapshot: Snapshot) -> Snapshot:
        left = set(self.waiting(snapshot))
        return replace(snapshot, keyframes=tuple(each for each in snapshot.keyframes if each not in left))

    def step(self, snapshot: Snapshot) -> bool:
        """Index one batch, if any waits. Keyframes that fail go last, one by one, to hold up no others."""
        if not (keyframes := self.waiting(snapshot)):
            return False
        if self.is_long(keyframes):
            keyframes = list(dict.fromkeys(self.needed(snapshot, keyframes) + keyframes))
        fresh = [keyframe for keyframe in keyframes if keyframe not in self._failed]
        batch = next(self._models.runtime.batches(fresh or [min(keyframes, key=self._failed.__getitem__)]))
        try:
            self.index(snapshot, batch)
        except Exception:
            self._failed.update(dict.fromkeys(batch, time.monotonic()))
            raise
        return True
