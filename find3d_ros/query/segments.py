"""A chosen element as a planner needs it: its points, where to touch it, from where, and how it moves."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import cv2
import numpy as np

from find3d_ros.graph.lifting import Outline
from find3d_ros.graph.nodes import Node, SceneGraph
from find3d_ros.results import Cloud, Motion, Segment, View
from find3d_ros.scene.camera import unit
from find3d_ros.scene.keyframe import Keyframe

HAND_HELD = 0.35
"""Metres. A smaller object's handle is mounted on the object, and not on a panel behind it."""
GREY = 170


def segment_of(
    label: str,
    score: float,
    node: Node,
    holder: Node | None,
    graph: SceneGraph,
    outline: Outline | None = None,
) -> Segment:
    """Without an `outline`, the points are rough: enough for a candidate."""
    cloud, view = Cloud(node.points, np.full(node.points.shape, GREY, np.uint8)), None
    center, approach = node.center, -node.plane.normal
    if outline:
        cloud, view = outline.cloud, _KeyframeView(outline.crop.keyframe, partial(_paste, outline))
        center = np.percentile(cloud.points, (2, 98), axis=0).mean(axis=0)
    if holder and holder.role == "object" and holder.track.side < HAND_HELD:
        inwards = holder.points.mean(axis=0) - center
        approach = unit(inwards - (inwards @ graph.up) * graph.up)
    front = graph.parents.get(node)
    motion = front.motion if front and front.role == "front" else Motion()
    if front and front.role == "front":
        approach = -front.open_from_shut[:3, :3] @ front.plane.normal
    views = len(node.track.observations)
    return Segment(label, score, cloud, center, approach, node.stamp, views, view, motion, graph.ids[node])


def outlined(keyframe: Keyframe, nodes: Sequence[Node]) -> View:
    """A keyframe's photo, with a line around each of some nodes."""
    corners = [node.outline_in(keyframe).clip(-1e4, 1e4).round().astype(np.int32) for node in nodes]
    return _KeyframeView(
        keyframe, partial(cv2.polylines, pts=corners, isClosed=True, color=(1,), thickness=2)
    )


def _paste(outline: Outline, mask: np.ndarray) -> None:
    outline.crop.window.cut(mask)[:] = outline.mask


class _KeyframeView(View):
    """Decoding a photo takes as long as a query, so it waits until somebody looks."""

    def __init__(self, keyframe: Keyframe, draw: Callable[[np.ndarray], object]) -> None:
        self._keyframe, self._draw = keyframe, draw
        object.__setattr__(self, "project", keyframe.project)

    @cached_property
    def image(self) -> np.ndarray:  # type: ignore[override]
        return self._keyframe.color()

    @cached_property
    def mask(self) -> np.ndarray:  # type: ignore[override]
        self._draw(mask := np.zeros((self._keyframe.camera.height, self._keyframe.camera.width), np.uint8))
        return mask > 0
