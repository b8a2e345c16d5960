"""From an indexed snapshot to its scene graph: observe, associate, structure, refine.

Each step is memoised on what it is made from, so a new keyframe redoes only what it shows. The background
does every step in turn; a query has done at once the ones that it needs.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from find3d_ros.graph.calibration import Calibration
from find3d_ros.graph.identities import Identities
from find3d_ros.graph.lifting import Outline, outline
from find3d_ros.graph.looks import Looks
from find3d_ros.graph.memo import Memo, Steps, finish
from find3d_ros.graph.movements import Sighting
from find3d_ros.graph.nodes import KEPT, LIKELY, Appearance, Node, Request, SceneGraph, centers_of, home_of
from find3d_ros.graph.objects import object_observations, object_of, parts_of
from find3d_ros.graph.structure import find_structure
from find3d_ros.graph.support import Cameras, levels
from find3d_ros.graph.tracks import Track
from find3d_ros.graph.vocabulary import OBJECTS, usual_prompts
from find3d_ros.ontology import noun
from find3d_ros.recent import Recent
from find3d_ros.scene.scene import Snapshot

EVERYTHING = Request(frozenset(OBJECTS))
ZOOMED = 4
"""The most objects of a name that get a closer look for a part."""
ASKED_PER_AGE = 16
"""Users' own nouns and parts after which the memo ages. A still scene has no new snapshot to age it."""


@dataclass(frozen=True)
class _Block:
    """Nodes that are made together."""

    ids: dict[Node, int]
    parents: dict[Node, Node]


class Revision:
    """The graph of one snapshot, as far as it has been built."""

    def __init__(
        self,
        snapshot: Snapshot,
        looks: Looks,
        calibration: Calibration,
        identities: Identities,
        previous: "Revision | None" = None,
    ) -> None:
        self.snapshot, self.looks, self.calibration = snapshot, looks, calibration
        self._identities, self._memo = identities, Memo()
        self._hints: dict[str, dict[tuple[int, bytes], int]] = dict(previous._hints) if previous else {}
        self._sightings: list[Sighting] = previous._sightings if previous else []
        if previous and _continues(snapshot, previous.snapshot):
            self._memo = previous._memo
            self._memo.age()
        self.cameras, self._levels = Cameras(snapshot.keyframes), levels(snapshot)
        self.whole: SceneGraph | None = None
        """With every standing noun, once that has been built."""
        self._structure: _Block | None = None
        self._blocks: Recent[_Block] = Recent(2 * len(OBJECTS))
        self._graphs: Recent[SceneGraph] = Recent(16)
        self._asked = 0

    def graph(self, request: Request, pause: Callable[[], None] = lambda: None) -> SceneGraph:
        """`pause` is called between the steps. It may raise, and what was done is kept."""
        return self._graphs.get(request, lambda: finish(self._assemble(request), pause))

    def request_for(self, id: int) -> Request:
        """What a graph must hold, to hold a node that had this id."""
        role, _, names = self._identities.group_of(id).partition(": ")
        if role != "object":
            return Request()
        holder, _, part = names.partition(": ")
        return Request(frozenset([holder]), frozenset([(holder, part)] if part else ()))

    def outline(self, node: Node) -> Outline | None:
        return self._memo.get((outline, node.track), lambda: outline(node, self.looks))

    def steps(self) -> Iterator[None]:
        """What a query is likely to ask of the standing nouns, with pauses for queries to come between."""
        graph = yield from self._assemble(EVERYTHING)
        for node in sorted(graph.nodes, key=lambda node: -node.probability):
            yield
            self._appearance(node)
            if node.role == "element":
                self.outline(node)
        for wording in usual_prompts({node.name for node in graph.likely()}):
            yield
            self.looks.models.embedder.texts(wording)

    def object_tracks(self, name: str) -> Steps[list[tuple[Track, int]]]:
        """With their misses, and not yet weighed. No crop could save one that is faint and mostly missed."""
        memo, found = self._memo, []
        for keyframe in self.snapshot.keyframes:
            yield
            found += memo.call(object_observations, keyframe, name, looks=self.looks)
        return [
            (track, misses)
            for track, misses in self.cameras.tracks(found, memo)
            if track.observations[0].score * len(track.observations) > 0.02 * (1 + misses)
        ]

    def _assemble(self, request: Request) -> Steps[SceneGraph]:
        structure = self._structure = self._structure or (yield from self._find_structure())
        ids, parents, appearances = dict(structure.ids), dict(structure.parents), {}
        for name in sorted(request.objects):
            block = self._blocks.peek(name) or (yield from self._find_objects(name, structure))
            ids |= self._blocks.get(name, lambda block=block: block).ids  # type: ignore[misc]
            for part, whole in block.parents.items():
                parents[part] = max(parents.get(part, whole), whole, key=lambda node: node.probability)
        for holder, wanted in sorted(request.parts):
            yield
            holders = [node for node in ids if holder in node.names]
            block = self._blocks.get((holder, wanted), partial(self._find_parts, holders, wanted, structure))
            ids, parents = ids | block.ids, parents | block.parents
        for node in ids if request.appearances else ():
            if any(node.names.get(name, 0) > 0.01 * node.probability for name in request.appearances):
                yield
                appearances[node] = self._appearance(node)
        texts = sorted(request.texts)
        vectors = dict(zip(texts, self.looks.texts(texts), strict=True)) if texts else {}
        last = max(reversed(self.snapshot.keyframes), key=lambda keyframe: keyframe.stamp)
        setting = self.snapshot.up, *self._levels, last.world_from_camera
        graph = SceneGraph(tuple(ids), ids, parents, *setting, appearances, vectors)
        self.whole = graph if request == EVERYTHING else self.whole
        return graph

    def _find_structure(self) -> Steps[_Block]:
        up = self.snapshot.up
        found = yield from find_structure(self.cameras, up, self._sightings, self.calibration, self._memo)
        self._sightings = found.sightings
        named = [self._named(group, nodes, found.parents) for group, nodes in found.groups.items()]
        return _Block({node: id for ids in named for node, id in ids.items()}, found.parents)

    def _find_objects(self, name: str, structure: _Block) -> Steps[_Block]:
        if name not in OBJECTS:
            self._count_asked()
        nodes, up = [], self.snapshot.up
        for track, misses in (yield from self.object_tracks(name)):
            yield
            node = self._memo.call(object_of, name, track, misses, self.calibration, up=up, looks=self.looks)
            nodes += [node] if node.probability > KEPT else []
        loose = [node for node in structure.ids if node not in structure.parents and node.role != "object"]
        centers, parents = centers_of(loose), dict[Node, Node]()
        for host in sorted(nodes, key=lambda node: node.probability):
            if host.probability > 0.5 and noun(name).is_host:
                parents |= {loose[row]: host for row in np.flatnonzero(host.holds(centers) > 0.5)}
        return _Block(self._named(f"object: {name}", nodes), parents)

    def _find_parts(self, holders: Sequence[Node], name: str, structure: _Block) -> _Block:
        self._count_asked()
        known = centers_of([node for node in structure.ids if node.names.get(name, 0) > 0.5])
        parents: dict[Node, Node] = {}
        for holder in sorted(holders, key=lambda node: -node.probability)[:ZOOMED]:
            if holder.probability > LIKELY / 2 and not (holder.holds(known) > 0.5).any():
                parts = self._memo.call(parts_of, holder, name, up=self.snapshot.up, looks=self.looks)
                parents |= dict.fromkeys(parts, holder)
        ids = self._named(f"object: {holders[0].name}: {name}", list(parents)) if holders else {}
        return _Block(ids, parents)

    def _count_asked(self) -> None:
        self._asked += 1
        if self._asked % ASKED_PER_AGE == 0:
            self._memo.age()

    def _appearance(self, node: Node) -> Appearance:
        return Appearance(self.looks.embedding(node.crop).astype(np.float32), self.looks.paint(node.crop))

    def _named(self, group: str, nodes: Sequence[Node], parents: Mapping[Node, Node] = {}) -> dict[Node, int]:
        """A node that shares an observation with an earlier one is that one, even after a loop closure.

        The handle of an open front is known by its home: where it is when that is shut.
        """
        nodes, known = sorted(nodes, key=lambda node: -node.probability), self._hints.pop(group, {})
        keys = [[(o.keyframe.id, o.box.tobytes()) for o in node.track.observations] for node in nodes]
        hints = [next((known[key] for key in own if key in known), 0) for own in keys]
        reaches = np.array([0.04 + 0.2 * node.size[:2].min() for node in nodes])
        centers = np.reshape([home_of(node, parents.get(node)) for node in nodes], (-1, 3))
        ids = self._identities.assign(group, centers, reaches, hints)
        self._hints = {name: hint for name, hint in self._hints.items() if name in self._identities.groups}
        self._hints[group] = {key: id for own, id in zip(keys, ids, strict=True) for key in own}
        return dict(zip(nodes, ids, strict=True))


def _continues(snapshot: Snapshot, last: Snapshot) -> bool:
    return bool((last.up == snapshot.up).all()) and not set(last.keyframes).isdisjoint(snapshot.keyframes)
