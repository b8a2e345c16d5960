"""The scene graph. Metres, in the world frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from find3d_ros.graph.associate import POSE_ERROR, frustums, tally
from find3d_ros.graph.crops import Crop
from find3d_ros.graph.planes import Plane
from find3d_ros.graph.tracks import Track
from find3d_ros.results import Motion, rounded
from find3d_ros.scene.camera import screw, transform
from find3d_ros.scene.keyframe import Keyframe

ROLES = ("element", "front", "object")
KEPT, LIKELY = 0.03, 0.3
"""The probabilities from which a node stays in the graph, for queries, and from which people are shown it."""


@dataclass(frozen=True, eq=False)
class Layout:
    """How a front sits among its neighbours. Lengths are from its centre, along its axes."""

    bay: tuple[float, float]
    """Left and right of it, together with the other leaf of a double door."""
    column: tuple[float, float]
    """Bottom and top of the fronts above and below it."""
    beyond: np.ndarray
    """(4,) for each of `SIDES`, how much the picture goes on there like a front of its kind."""
    unseen: np.ndarray
    """(4,) how much of what comes next was never in view."""
    grouping: float = 1.0
    """The probability that its handles, and no others, are on it."""
    row: int = 0
    """From 1, at the top of its cabinet. 0 for none."""
    place: int = 0
    """From 1, at the left of its row."""


@dataclass(frozen=True, eq=False)
class Joint:
    """The likeliest way for a front to open."""

    way: str
    """`slide`, `slide_aside`, or `hinge_` and a side."""
    probability: float
    motion: Motion
    source: Literal["assumed", "seen", "measured"]
    position: float = 0.0
    """Metres or radians by which it stands open."""


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    role: Literal["object", "front", "element"]
    names: Mapping[str, float]
    """For each name, the probability that it is there and is such a thing."""
    center: np.ndarray
    plane: Plane
    """The surface that it is on or, for an object, one through its centre that faces its cameras."""
    bounds: np.ndarray
    """(2, 3) corners of its box, from `center` along the plane's axes."""
    points: np.ndarray
    """(N, 3) rough samples of the space that it takes up."""
    track: Track
    crop: Crop
    """Where it is seen best."""
    parts: tuple["Node", ...] = ()
    """A front's elements, or a cabinet's fronts."""
    layout: Layout | None = None
    joint: Joint | None = None
    """Of a front. If it stands open, the front is placed as it is when shut, and its parts as they are."""

    def __repr__(self) -> str:
        return f"<{self.name} at {rounded(self.center)}, {self.probability:.0%}>"

    @cached_property
    def name(self) -> str:
        return max(self.names, key=self.names.__getitem__)

    @cached_property
    def probability(self) -> float:
        return min(sum(self.names.values()), 1.0)

    @property
    def motion(self) -> Motion:
        """As much of the joint as is no guess."""
        if self.joint and self.joint.source != "assumed":
            return self.joint.motion
        return Motion("turn") if self.joint and self.names["drawer"] < 0.2 * self.probability else Motion()

    @property
    def open_from_shut(self) -> np.ndarray:
        """4×4."""
        return moving(self.joint.motion, self.joint.position) if self.joint else np.eye(4)

    def shut(self) -> "Node":
        """Of a front that is still placed where it was seen."""
        if not (self.joint and self.joint.position):
            return self
        back = np.linalg.inv(self.open_from_shut)
        plane = Plane(transform(back, self.plane.origin), self.plane.axes @ back[:3, :3].T)
        return replace(
            self, center=transform(back, self.center), plane=plane, points=transform(back, self.points)
        )

    @property
    def size(self) -> np.ndarray:
        return self.bounds[1] - self.bounds[0]

    @property
    def pose(self) -> np.ndarray:
        """4×4, of its box."""
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = (
            self.plane.axes.T,
            self.center + self.bounds.mean(axis=0) @ self.plane.axes,
        )
        return pose

    def outline_in(self, keyframe: Keyframe) -> np.ndarray:
        """(4, 2) pixels: the corners of its face, or of the box in which it was seen."""
        boxes = [each.box for each in self.track.observations if each.keyframe is keyframe]
        if boxes and not (self.layout or self.parts):
            return boxes[0][[[0, 1], [2, 1], [2, 3], [0, 3]]]
        corners = self.bounds[[[0, 1, 1], [1, 1, 1], [1, 0, 1], [0, 0, 1]], range(3)]
        corners = transform(self.open_from_shut, self.center + corners @ self.plane.axes)
        return np.nan_to_num(keyframe.project(corners)[0])

    @property
    def stamp(self) -> float:
        """When it was last seen."""
        return max(each.keyframe.last_seen(each.box) for each in self.track.observations)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """For (N, 3) points, the share of its views that have them inside its box, at its depth."""
        votes, views = tally(self._frustums, np.ascontiguousarray(points, float))
        return votes / np.maximum(views, 1)

    @cached_property
    def _frustums(self) -> np.ndarray:
        views = frustums(clear := self.track.clear[:4])
        views["box"] += POSE_ERROR * np.tile(views["focal"], 2) / views["depth"][:, None] * (-1, -1, 1, 1)
        views["reach"] = [0.12 + 0.55 * each.side for each in clear]
        views["error"] = views["spread"] = 0
        return views


def moving(motion: Motion, amount: float) -> np.ndarray:
    """The 4×4 transform of opening by so many metres or radians."""
    assert motion.axis is not None
    if motion.hinge is None:
        return screw(motion.axis, np.zeros(3), 0.0, amount)
    return screw(motion.axis, motion.hinge, amount)


def home_of(node: Node, parent: Node | None) -> np.ndarray:
    if not (parent and parent.joint and parent.joint.position):
        return node.center
    return transform(moving(parent.joint.motion, -parent.joint.position), node.center)


def centers_of(nodes: Sequence[Node]) -> np.ndarray:
    return np.reshape([node.center for node in nodes], (-1, 3))


@dataclass(frozen=True, eq=False)
class Appearance:
    embedding: np.ndarray
    """Its dot product with one of `SceneGraph.texts` is a logit."""
    paint: np.ndarray
    """(N, 3) colours, with white at 1."""


@dataclass(frozen=True, eq=False)
class SceneGraph:
    """One immutable revision."""

    nodes: tuple[Node, ...]
    ids: Mapping[Node, int]
    """From 1. A thing keeps its id from one revision to the next, and in a saved scene."""
    parents: Mapping[Node, Node]
    up: np.ndarray
    lowest: float
    """Height of the lowest surface seen."""
    floor: float
    """Height of the floor: `lowest` if that is wide, level and well below the cameras, or else a guess."""
    viewer: np.ndarray
    """The camera's last `world_from_camera`."""
    appearances: Mapping[Node, Appearance] = field(default_factory=dict)
    texts: Mapping[str, np.ndarray] = field(default_factory=dict)

    def named(self, *names: str) -> list[Node]:
        return list(dict.fromkeys(node for name in names for node in self._by_name.get(name, ())))

    def node(self, id: int) -> Node | None:
        return self._by_id.get(id)

    def home(self, node: Node) -> np.ndarray:
        """Its centre when what it is on is shut."""
        return home_of(node, self.parents.get(node))

    def likely(self) -> list[Node]:
        """By id. With a node come its parents."""
        shown = {node for node in self.nodes if node.probability >= LIKELY}
        for _ in range(2):
            shown |= {self.parents[node] for node in shown if node in self.parents}
        return sorted(shown, key=self.ids.__getitem__)

    def album(self, count: int, nodes: Sequence[Node] = ()) -> dict[Keyframe, list[Node]]:
        """The few keyframes that show most of some nodes, or of the likely ones, with those in each."""
        shown: dict[Keyframe, list[Node]] = {}
        for node in nodes or self.likely():
            for each in node.track.observations:
                shown.setdefault(each.keyframe, []).append(node)
        album: dict[Keyframe, list[Node]] = {}
        left = set(nodes or self.likely())
        while left and len(album) < count:
            best = max(shown, key=lambda keyframe: len(left.intersection(shown[keyframe])))
            album[best], left = shown[best], left.difference(shown[best])
        return album

    def summary(self, node: Node) -> dict[str, Any]:
        """A node as `find3d describe --json` prints it."""
        layout = node.layout
        return {
            "id": self.ids[node],
            "parent": self.ids[self.parents[node]] if node in self.parents else 0,
            "role": node.role,
            "name": node.name,
            "probability": round(node.probability, 3),
            "center": rounded(node.pose[:3, 3]),
            "normal": rounded(node.plane.normal),
            "size": rounded(node.size),
            "row": layout.row if layout else 0,
            "column": layout.place if layout else 0,
            "joint": node.motion.kind,
            "joint_position": round(node.joint.position, 3) if node.joint and node.parts else None,
            "views": len(node.track.observations),
            "stamp": node.stamp,
        }

    @cached_property
    def centers(self) -> np.ndarray:
        return centers_of(self.nodes)

    @cached_property
    def _by_id(self) -> dict[int, Node]:
        return {id: node for node, id in self.ids.items()}

    @cached_property
    def _by_name(self) -> dict[str, list[Node]]:
        index: dict[str, list[Node]] = {}
        for node in self.nodes:
            for name in node.names:
                index.setdefault(name, []).append(node)
        return index


@dataclass(frozen=True)
class Request:
    """What a query needs the graph to hold, beyond the elements, fronts and cabinets."""

    objects: frozenset[str] = frozenset()
    parts: frozenset[tuple[str, str]] = frozenset()
    """An object's name with an element's."""
    appearances: frozenset[str] = frozenset()
    """Names of the nodes whose looks matter."""
    texts: frozenset[str] = frozenset()
