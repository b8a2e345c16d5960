"""Scene graphs made by hand, along a wall at y = 0 that faces -y. So +x is to a viewer's right."""

from types import SimpleNamespace

import numpy as np

from find3d_ros.graph.cabinets import find_cabinets
from find3d_ros.graph.calibration import load_calibration
from find3d_ros.graph.crops import Crop
from find3d_ros.graph.memo import Memo
from find3d_ros.graph.nodes import Appearance, Layout, Node, SceneGraph
from find3d_ros.graph.observation import GRID
from find3d_ros.graph.planes import Plane
from find3d_ros.query.decide import Verdict, decide
from find3d_ros.query.goal import goal_of, needs
from find3d_ros.query.hypotheses import hypotheses
from find3d_ros.query.scope import Scope
from find3d_ros.rendering import look_at
from find3d_ros.results import Missing, Status
from find3d_ros.scene.camera import Camera
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.tasks.parser import parse_task

UP, EYE = np.array([0.0, 0.0, 1.0]), np.array([1.0, -5.0, 1.4])
CAMERA = Camera(64, 48, 30.0, 30.0, 31.5, 23.5)
POSE = look_at(EYE, (1, 0, 1))
KEYFRAME = Keyframe.from_frame(
    Frame(0.0, np.zeros((48, 64, 3), np.uint8), np.full((48, 64), 5, np.float32), CAMERA, CAMERA, POSE),
    0.2,
    9,
)
PAINTS = {"white": (0.95, 0.95, 0.95), "red": (0.8, 0.1, 0.1), "blue": (0.1, 0.2, 0.8)}
KINDS = ("drawer", "cabinet door", "room door", "appliance")


class World:
    def __init__(self):
        self.nodes, self.fronts, self.labels, self.looks = [], [], {}, {}

    def element(self, label, name, x, z, y=0.0, p=0.97, normal=(0, -1, 0), side=0.04):
        half = np.array([side, side, 0.02]) / 2
        node = self._node("element", {name: p}, np.array([x, y, z]), normal, np.array([-half, half]))
        self.nodes.append(node)
        self.labels[node] = label
        return node

    def front(self, label, name, x, z, y=-0.5, handle=None, p=0.97, looks=("white",), unseen=(0, 0, 0, 0)):
        """`x` and `z` are its edges, and `handle` its handle's place: the middle, or False for none."""
        at = handle or (np.mean(x), np.mean(z))
        parts = () if handle is False else (self.element(label, "handle", *at, y, p),)
        bounds = np.array([(x[0] - at[0], z[0] - at[1], -0.02), (x[1] - at[0], z[1] - at[1], 0)])
        layout = Layout(tuple(bounds[:, 0]), tuple(bounds[:, 1]), np.zeros(4), np.array(unseen, float))
        names = dict.fromkeys(KINDS, 0.0) | {name: p}
        node = self._node("front", names, np.array([at[0], y, at[1]]), (0, -1, 0), bounds, parts, layout)
        self.fronts.append(node)
        self.looks[node.track] = looks
        return self

    def chest(self, label, left, rows=3, skip=(), **options):
        for row in range(rows):
            if row not in skip:
                top = 0.1 + 0.2 * (rows - row)
                self.front(f"{label}{row + 1}", "drawer", (left, left + 0.6), (top - 0.2, top), **options)
        return self

    def thing(self, name, low, high, p=0.95):
        points = np.stack(
            np.meshgrid(*(np.linspace(a, b, 4) for a, b in zip(low, high, strict=True))), -1
        ).reshape(-1, 3)
        half = np.ptp(points, axis=0)[[0, 2, 1]] / 2
        self.nodes.append(
            self._node(
                "object", {name: p}, points.mean(axis=0), (0, -1, 0), np.array([-half, half]), points=points
            )
        )
        return self

    def graph(self, texts=()):
        """In its embeddings, a node is like a text for each of its `looks` that the text has."""
        cabinets = find_cabinets([each for each in self.fronts if each.name in KINDS[:2]], UP, Memo())
        fronts = [each for each in self.fronts if each.name not in KINDS[:2]] + [
            f for c in cabinets for f in c.parts
        ]
        nodes, texts = (*self.nodes, *fronts, *cabinets), sorted(texts)
        parents = {part: whole for whole in (*fronts, *cabinets) for part in whole.parts}
        appearances = {}
        for node in nodes:
            looks = self.looks.get(node.track, ("white",))
            embedding = np.array(
                [
                    8.0 * (any(word in text for word in looks) or (" plain " in text and len(looks) < 2))
                    for text in texts
                ]
            )
            appearances[node] = Appearance(embedding, np.tile(PAINTS[looks[0]], (4, 1)))
        ids = {node: id for id, node in enumerate(nodes, 1)}
        return SceneGraph(
            nodes,
            ids,
            parents,
            UP,
            0.0,
            0.0,
            POSE,
            appearances,
            dict(zip(texts, np.eye(len(texts)), strict=True)),
        )

    def verdict(self, text, max_risk=0.2, scope=None):
        task = parse_task(text)
        goal = goal_of(task)
        try:
            found = hypotheses(goal, self.graph(needs(goal).texts), scope or Scope())
        except Missing as missing:
            return Verdict(Status.NOT_FOUND, str(missing))
        return decide(goal, found, load_calibration(), max_risk, task.unread)

    def answer(self, text, **options):
        """The label of what an arm would touch, or else the status."""
        verdict = self.verdict(text, **options)
        return (
            self.labels[verdict.candidates[0][0].elements[0]]
            if verdict.status is Status.OK
            else verdict.status.value
        )

    def _node(self, role, names, center, normal, bounds, parts=(), layout=None, points=None):
        plane = Plane.through(center, np.array(normal, float), UP, EYE)
        if points is None:
            points = plane.points(bounds[:, :2].mean(axis=0) + 1.2 * GRID * np.ptp(bounds[:, :2], axis=0))
        pixels, depths = KEYFRAME.project(points)
        box = np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])
        side = float(np.ptp(bounds, axis=0).max())
        place = {"center": center, "depth": depths.mean(), "measured": True, "side": side}
        seen = (SimpleNamespace(keyframe=KEYFRAME, box=box, **place),)
        track = Track(
            observations=seen, clear=seen, viewpoint=EYE, side=side, evidence=np.zeros(1, [("logits", "f4")])
        )
        return Node(
            role, names, center, plane, bounds, points, track, Crop.around(KEYFRAME, box, 1), parts, layout
        )


class Track(SimpleNamespace):
    __eq__, __hash__ = object.__eq__, object.__hash__
