"""The perception process: two nodes, one scene, one inference thread."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from find3d_ros.config import Config
from find3d_ros.perception import Perception
from find3d_ros.ros.runtime import ros_context, spinning
from find3d_ros.ros.scene_node import SceneNode
from find3d_ros.ros.segmenter_node import SegmenterNode
from find3d_ros.ros.worker import Worker

STOP_PATIENCE = 2.0
"""Seconds to wait for the inference thread. `ros2 launch` allows five before it escalates."""


@dataclass(frozen=True)
class Nodes:
    scene: SceneNode
    segmenter: SegmenterNode
    perception: Perception
    worker: Worker


@contextmanager
def running_nodes(
    make_perception: Callable[[Config], Perception] = Perception, **options: Any
) -> Iterator[Nodes]:
    """Each node spins on its own thread, so that a stream of images never delays a goal or a cancel."""
    scene, segmenter = SceneNode(**options), SegmenterNode(**options)
    scene.parameters.check(segmenter.parameters)
    segmenter.parameters.check(scene.parameters)
    perception = make_perception(Config(scene=scene.scene_config, **segmenter.groups))
    worker = Worker(perception.index_step, segmenter.config.max_queue)
    scene.attach(perception, worker)
    segmenter.attach(perception, worker, scene)
    scene.start()
    segmenter.start()
    with spinning(scene), spinning(segmenter):
        try:
            yield Nodes(scene, segmenter, perception, worker)
        finally:
            worker.stop(STOP_PATIENCE)


def main() -> int:
    # A terminal and `ros2 launch` both send Ctrl-C, and the second must not interrupt the shutdown.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: signals.append(number))
    with ros_context(sys.argv), running_nodes() as nodes:
        while not signals:
            time.sleep(0.1)
    if not nodes.worker.stop(0):
        # A forward pass or a download cannot be interrupted, and torch aborts if Python exits under it.
        os._exit(0)
    return 0
