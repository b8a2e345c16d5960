"""From a stroke and a grasp to waypoints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from find3d_ros.acting.grasps import STAND_OFF, Grasp, fitted, loose_poses, mounted_poses
from find3d_ros.acting.strokes import NoPath, Stroke
from find3d_ros.acting.surroundings import Surroundings, squared, survey
from find3d_ros.acting.verbs import stroke_of
from find3d_ros.config import GripperConfig
from find3d_ros.graph.nodes import Node
from find3d_ros.hand import TIP, hand_boxes
from find3d_ros.results import Action, Segment, Waypoint
from find3d_ros.scene.camera import transform
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.tasks.task import Affordance, Task

MAX_GRASPS = 6
"""That fit, and are tried along the whole stroke."""
ENOUGH = 0.6
"""The least share of a stroke that is worth making."""


def act(
    task: Task,
    segment: Segment,
    front: Node | None,
    neighbours: Sequence[Node],
    views: Sequence[Keyframe],
    up: np.ndarray,
    gripper: GripperConfig,
) -> Action:
    """`front` is the drawer or door that the segment is on, `neighbours` are the other elements around, and
    `views` are a few keyframes that show it."""
    if task.affordance in (Affordance.ROTATE, Affordance.TIP_PUSH) and task.element != "cap":
        segment = squared(segment, views)
    try:
        stroke = stroke_of(task, segment, front, up)
    except NoPath as why:
        return Action(note=str(why))
    action = Action((), stroke.note, stroke.motion, stroke.source)
    ends = np.reshape([transform(step, segment.center) for step in stroke.steps], (-1, 3))
    reach = float(np.linalg.norm(ends - segment.center, axis=1).max(initial=0)) + STAND_OFF
    around = survey(segment, views, stroke.touch != "lift", reach)
    if stroke.touch in ("turn", "press"):  # The next knob may be too low for depth to show, yet be turned.
        around = replace(around, points=np.vstack([around.points, *(node.points for node in neighbours)]))
    try:
        if stroke.touch == "press":
            return replace(
                action, path=_press(stroke, segment, around, up, gripper), hand=hand_boxes(gripper, 0)
            )
        if stroke.touch == "lift":
            poses = loose_poses(
                segment, up, segment.center - views[0].position if views else segment.approach
            )
        else:
            poses = mounted_poses(segment, up, is_square=stroke.touch == "turn")
        grasps = filter(None, (fitted(pose, segment, around, gripper) for pose in poses))
        return _gripped(action, stroke, grasps, _left_behind(around, front), segment, gripper)
    except NoPath as why:
        return replace(action, note=str(why))


def _gripped(
    action: Action,
    stroke: Stroke,
    grasps: Iterator[Grasp],
    around: Surroundings,
    segment: Segment,
    gripper: GripperConfig,
) -> Action:
    """With the first grasp that keeps the hand clear all the way, or else the one that gets farthest."""
    steps, tried = stroke.steps, []
    for grasp in islice(grasps, MAX_GRASPS):
        moves = around.clear_part([step @ grasp.pose for step in steps], hand_boxes(gripper, grasp.width))
        tried.append((grasp, moves))
        if len(moves) == len(steps):
            break
    if not tried and segment.width > gripper.stroke:
        raise NoPath(f"It is {segment.width:.3f} m across, and the gripper opens {gripper.stroke:.3f} m.")
    if not tried:
        raise NoPath("The gripper fits nowhere on it: it is too flat or wide, or something is in the way.")
    grasp, moves = max(tried, key=lambda each: len(each[1]))
    if len(moves) < ENOUGH * len(steps):
        raise NoPath("The gripper fits on it, but would hit something on the way.")
    note, hand = action.note, hand_boxes(gripper, grasp.opening)
    if len(moves) < len(steps):
        note += f" The path stops {len(moves) / len(steps):.0%} of the way, before the hand hits something."
    path = [Waypoint("approach", _back(grasp.pose), grasp.opening), Waypoint("grasp", grasp.pose, 0.0)]
    path += [Waypoint("move", pose, 0.0) for pose in moves]
    if stroke.lets_go:
        end = path[-1].pose
        retreat = [end, *around.clear_part([_back(end, STAND_OFF / 2), _back(end)], hand)][-1]
        path += [Waypoint("release", end, grasp.opening), Waypoint("retreat", retreat, grasp.opening)]
    return replace(action, path=tuple(path), note=note.strip(), hand=hand)


def _left_behind(around: Surroundings, front: Node | None) -> Surroundings:
    """Without what is on the front, and so moves with the hand."""
    if front is None:
        return around
    pose = front.open_from_shut @ front.pose
    places = np.abs((around.points - pose[:3, 3]) @ pose[:3, :3])
    return replace(around, points=around.points[(places > front.size / 2 + (0, 0, 0.1)).any(axis=1)])


def _press(
    stroke: Stroke, segment: Segment, around: Surroundings, up: np.ndarray, gripper: GripperConfig
) -> tuple[Waypoint, ...]:
    """With the tips of the closed fingers."""
    near = np.percentile((segment.cloud.points - segment.center) @ segment.approach, 10)
    boxes = hand_boxes(gripper, 0.0)
    boxes[:, 0, 2] -= STAND_OFF
    for pose in mounted_poses(segment, up):
        pose[:3, 3] = segment.center + stroke.offset + near * segment.approach - TIP * pose[:3, 2]
        if not around.blocks(pose, boxes) and around.clearance(pose, boxes[:1]) > stroke.amount:
            return (
                Waypoint("approach", _back(pose), 0.0),
                Waypoint("grasp", pose, 0.0),
                Waypoint("move", stroke.steps[-1] @ pose, 0.0),
                Waypoint("retreat", _back(pose), 0.0),
            )
    raise NoPath("The gripper cannot get to it: something is in the way.")


def _back(pose: np.ndarray, metres: float = STAND_OFF) -> np.ndarray:
    moved = pose.copy()
    moved[:3, 3] -= metres * pose[:3, 2]
    return moved
