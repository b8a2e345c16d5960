"""Processor time that a large scene spends on one 1280×720 frame. It needs no models."""

import argparse
import time
from dataclasses import replace

import cv2
import numpy as np

from find3d_ros.config import SceneConfig
from find3d_ros.demo import ROOM
from find3d_ros.recordings import open_recording
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.registration import resample
from find3d_ros.scene.scene import Scene, Snapshot
from find3d_ros.simulation.shapes import pose

SIZE = 1280, 720


def enlarged(frame: Frame) -> Frame:
    camera = frame.camera.resized(*SIZE)
    color, depth = cv2.resize(frame.color, SIZE), resample(frame.depth, SIZE[::-1])
    return Frame(0.0, color, depth, camera, camera, frame.world_from_camera, world_from_odom=np.eye(4))


def filled(frames: list[Frame], count: int, config: SceneConfig) -> Scene:
    """Copies of the demo room, 10 m apart, each seen twice."""
    room = [Keyframe.from_frame(frame, config.min_depth, config.max_depth) for frame in frames] * 2
    keyframes = []
    for index in range(count):
        copy, keyframe = index // len(room), room[index % len(room)]
        moved = keyframe.moved(pose(10.0 * copy) @ keyframe.world_from_camera)
        keyframes.append(replace(moved, id=-1 - index))
    scene = Scene(config)
    scene.restore(Snapshot(tuple(keyframes), scene.up))
    return scene


def report(name: str, scene: Scene, frames: list[Frame]) -> None:
    costs, kept = [], 0
    for frame in frames:
        started = time.thread_time()
        kept += scene.add(frame)
        costs.append(1000 * (time.thread_time() - started))
    median, mean = np.median(costs), np.mean(costs)
    print(f"{name}: {kept} of {len(frames)} kept, median {median:.1f} ms, mean {mean:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keyframes", type=int, default=1000)
    cv2.setNumThreads(1)
    frames = [enlarged(frame) for frame in open_recording(ROOM)]
    scene = filled(frames, parser.parse_args().keyframes, SceneConfig(max_memory_mb=8192))
    still, changed = frames[5], replace(frames[5], depth=frames[5].depth.copy())
    changed.depth[300:450, 500:800] -= 0.2

    def changes(start: float) -> list[Frame]:
        return [replace((changed, still)[step % 2], stamp=start + step) for step in range(10)]

    for frame in changes(0.0):  # Compiles the loops.
        scene.add(frame)
    report("Unchanged, at 30 Hz", scene, [replace(still, stamp=10 + tick / 30) for tick in range(300)])
    report("Changed", scene, changes(30.0))
    jumps = [(40.0 + step, pose(0.3 * step)) for step in range(1, 6)]
    moved = [
        replace(still, stamp=t, world_from_camera=j @ still.world_from_camera, world_from_odom=j)
        for t, j in jumps
    ]
    report("After a jump", scene, moved)


if __name__ == "__main__":
    main()
