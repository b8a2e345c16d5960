"""Indexed scenes of any size, for speed.py: simulated rooms of the report split, side by side."""

from functools import cache

import numpy as np

from find3d_ros.config import Config, SceneConfig
from find3d_ros.evaluation.rooms import rooms
from find3d_ros.models.suite import Models
from find3d_ros.perception import Perception
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Snapshot

ROOMS, BUILDING, ROOM_PITCH = 10, 42, 12.0
MODELS = Models()


@cache
def room(index: int) -> tuple[list[str], list[Frame], tuple[Keyframe, ...]]:
    """Tasks, frames, and indexed keyframes."""
    truth, frames = rooms("report", ROOMS)[index].read()
    perception = Perception(models=MODELS)
    perception.warm_up()
    for frame in (frames := list(frames)):
        perception.scene.add(frame)
    perception.prepare()
    tasks = [query.text for query in truth.queries]
    return tasks, frames, perception.scene.snapshot().keyframes


def building(count: int, **settings: float) -> Perception:
    """The first rooms, over and over. The keyframes keep what the models made of them."""
    keyframes = []
    for place in range(count):
        shift = np.zeros((4, 4))
        shift[:2, 3] = np.multiply(divmod(place, 8), ROOM_PITCH)
        for k in room(place % ROOMS)[2]:
            layers = {name: layer.copy() for name, layer in k.layers.items()}
            pose = k.world_from_camera + shift
            keyframes.append(Keyframe(k.stamp, k.camera, pose, k.jpeg, k.depth.copy(), k.sharpness, layers))
    perception = Perception(Config(SceneConfig(**settings)), MODELS)
    perception.scene.restore(Snapshot(tuple(keyframes), perception.scene.up))
    return perception


def size_of(count: int) -> str:
    return f"{sum(len(room(place % ROOMS)[2]) for place in range(count)):,} keyframes"
