"""Time each feature beside its baseline, in one run. Real models; simulated rooms of the report split.

    make benchmark [ARGS="queries growth"]

`ros` needs ROS 2, and the baseline of `fusion` needs Open3D. Without them, those are left out.
"""

import argparse
import importlib.util
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
import transformers

from find3d_ros.config import SceneConfig
from find3d_ros.evaluation.rooms import rooms
from find3d_ros.functional.index import index_keyframes
from find3d_ros.functional.inventory import Inventory
from find3d_ros.functional.lifting import segment_element
from find3d_ros.functional.looks import Looks
from find3d_ros.functional.survey import Survey
from find3d_ros.models.suite import Models
from find3d_ros.perception import Perception
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Scene, Snapshot
from find3d_ros.scene.voxels import VoxelCloud

ROOMS, TASKS, ROOM_PITCH = 4, 8, 12.0
MODELS = Models()
Row = tuple[str, float, str, float]
"""The work and its seconds, then the baseline and its seconds."""


def seconds(
    job: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeats):
        started = clock()
        job()
        times.append(clock() - started)
    return statistics.median(times)


@cache
def room(index: int) -> tuple[list[str], list[Frame], tuple[Keyframe, ...]]:
    """Tasks that have an answer, frames, and indexed keyframes."""
    truth, frames = rooms("report", ROOMS)[index].read()
    perception = Perception(models=MODELS)
    perception.warm_up()
    for frame in (frames := list(frames)):
        perception.scene.add(frame)
    perception.index()
    tasks = [query.text for query in truth.queries if query.instances][:TASKS]
    return tasks, frames, perception.scene.snapshot().keyframes


def building(count: int) -> Perception:
    """The first rooms, side by side, over and over. Nothing is cached but the index."""
    keyframes = []
    for place in range(count):
        shift = np.zeros((4, 4))
        shift[:2, 3] = np.multiply(divmod(place, 8), ROOM_PITCH)
        for k in room(place % ROOMS)[2]:
            layers = {name: layer.copy() for name, layer in k.layers.items()}
            pose = k.world_from_camera + shift
            keyframes.append(
                Keyframe(k.stamp, k.camera, pose, k.jpeg.copy(), k.depth.copy(), k.sharpness, layers)
            )
    perception = Perception(models=MODELS)
    perception.scene.restore(Snapshot(tuple(keyframes), perception.scene.up))
    return perception


def query_times(count: int) -> tuple[float, float, float]:
    """Medians of: preparing a changed scene, a new task with nothing cached, and that task again."""
    times = []
    for task in room(0)[0]:
        perception = building(count)
        times.append(
            (seconds(perception.index), perception.segment(task).seconds, perception.segment(task).seconds)
        )
    prepare, new, again = np.median(times, axis=0)
    return prepare, new, again


def queries() -> Iterator[Row]:
    for count in (1, ROOMS):
        _, new, again = query_times(count)
        perception = building(count)
        keyframes = perception.scene.snapshot().keyframes
        detection = seconds(lambda k=keyframes: MODELS.detector.encode([keyframe.color() for keyframe in k]))
        answers = (building(count).segment(task, "paper") for task in room(0)[0])
        paper = detection + next(answer.seconds for answer in answers if answer.segments)
        yield f"New task, {len(keyframes)} keyframes", new, "`paper`, with its detection", paper
        yield f"Known task, {len(keyframes)} keyframes", again, "the row above", new


def growth() -> Iterator[Row]:
    small, large = query_times(ROOMS), query_times(10 * ROOMS + 2)
    sizes = [sum(len(room(place % ROOMS)[2]) for place in range(count)) for count in (ROOMS, 10 * ROOMS + 2)]
    for work, few, many in zip(
        ("Preparing a changed scene", "New task", "Known task"), small, large, strict=True
    ):
        yield f"{work}, {sizes[1]} keyframes", many, f"{sizes[0]} keyframes", few


def indexing() -> Iterator[Row]:
    keyframe, name = replace(room(0)[2][0]), MODELS.config.detector
    processor = transformers.AutoProcessor.from_pretrained(name)
    model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(name, dtype=torch.float32)

    @torch.inference_mode()
    def stock() -> None:
        model(**processor(text=[["a photo of a handle"]], images=keyframe.color(), return_tensors="pt"))

    ours = seconds(lambda: index_keyframes([keyframe], Scene(), MODELS), 9)
    yield "Indexing a keyframe", ours, "stock transformers, float32", seconds(stock, 9)


def fusion() -> Iterator[Row]:
    if not importlib.util.find_spec("open3d"):
        print("Left out fusion: pip install open3d", file=sys.stderr)
        return
    import open3d

    frames, config = room(0)[1], SceneConfig()

    def ours() -> None:
        keyframes = [Keyframe.from_frame(frame, config.min_depth, config.max_depth) for frame in frames]
        VoxelCloud(0.01, 2**30).update(keyframes)

    def theirs() -> None:
        kinds, tensor, image = (open3d.core.float32,) * 3, open3d.core.Tensor, open3d.t.geometry.Image
        grid = open3d.t.geometry.VoxelBlockGrid(("tsdf", "weight", "color"), kinds, (1, 1, 3), 0.01, 16, 5000)
        for frame in frames:
            fx, fy, cx, cy = frame.camera.intrinsics
            view = (
                tensor(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])),
                tensor(np.linalg.inv(frame.world_from_camera)),
            )
            depth, color = image(tensor((1000 * frame.depth).astype(np.uint16))), image(tensor(frame.color))
            blocks = grid.compute_unique_block_coordinates(depth, *view, 1000.0, config.max_depth)
            grid.integrate(blocks, depth, color, *view, 1000.0, config.max_depth)

    own, other = (seconds(job, 3, time.process_time) / len(frames) for job in (ours, theirs))
    yield "Fusing a 640×480 frame at 1 cm (CPU time)", own, "Open3D `VoxelBlockGrid`", other


def lifting() -> Iterator[Row]:
    looks, snapshot = Looks(MODELS), building(1).scene.snapshot()
    element = Inventory.from_index("handle", Survey(snapshot, MODELS), looks).elements[0]
    _, view = segment_element(element, looks, 1)
    keyframe = element.instance.sightings[0].keyframe
    points = np.random.default_rng(0).uniform(-4, 4, (5_000_000, 3)).astype(np.float32)

    def project_everything() -> None:
        pixels, depths = keyframe.project(points)
        seen = np.flatnonzero(keyframe.camera.contains(pixels))
        seen = seen[view.mask[tuple(pixels[seen, ::-1].round().astype(int).T)]]
        np.flatnonzero(np.abs(keyframe.depth_at(pixels[seen]) - depths[seen]) < 0.02)

    ours = seconds(lambda: segment_element(element, looks, 1), 9)
    yield "Lifting a mask", ours, "projecting 5M points", seconds(project_everything, 3)


def command_line() -> Iterator[Row]:
    def run(*arguments: object) -> str:
        return subprocess.run(
            [sys.executable, *map(str, arguments)], capture_output=True, check=True
        ).stdout.decode()

    find3d, task, torch_import = (
        Path(sys.executable).with_name("find3d"),
        room(0)[0][0],
        ("-c", "import torch"),
    )
    baseline = seconds(lambda: run(*torch_import), 3)
    yield "`find3d --help`", seconds(lambda: run(find3d, "--help"), 3), "importing torch", baseline
    yield "`find3d explain`", seconds(lambda: run(find3d, "explain", task), 3), "importing torch", baseline
    with tempfile.TemporaryDirectory() as folder:
        building(1).save(scene := Path(folder) / "room.scene")
        replies: list[str] = []
        whole = seconds(lambda: replies.append(run(find3d, "segment", scene, task, "--json")))
    yield (
        "`find3d segment` on a saved scene, start to exit",
        whole,
        "its query",
        json.loads(replies[0])["seconds"],
    )


def parts() -> Iterator[Row]:
    from parts_speed import chair

    for count in (5000, 500_000):
        perception, shape = Perception(models=MODELS), chair(count)
        new, again = (
            perception.find_parts("chair", ["seat", "leg"], shape, "views").seconds for _ in range(2)
        )
        yield f"Known parts by `views`, {count:,} points", again, "a new object", new


def ros() -> Iterator[Row]:
    if not importlib.util.find_spec("find3d_ros.srv"):
        print("Left out ros: run `make benchmark`", file=sys.stderr)
        return
    from over_ros import calls

    perception, task = building(1), room(0)[0][0]
    with calls(perception, task) as (service, action):
        jobs = itertools.cycle((lambda: perception.segment(task), service, action))
        python, by_service, by_action = np.median(
            np.reshape([seconds(next(jobs)) for _ in range(60)], (-1, 3)), axis=0
        )
    yield "Known task through the service", by_service, "the Python call", python
    yield "Known task through the action", by_action, "the Python call", python


def memory() -> Iterator[Row]:
    """It comes first, so that the baselines' models do not count."""
    perception = building(10 * ROOMS + 2)
    perception.segment(room(0)[0][0])
    points, status = len(perception.scene.cloud()), Path("/proc/self/status").read_text()
    sizes = dict(line.split(":") for line in status.splitlines() if line.startswith(("VmHWM", "RssAnon")))
    peak, private = (int(size.split()[0]) >> 10 for size in sizes.values())
    keyframes = len(perception.scene.snapshot().keyframes)
    print(
        f"With {keyframes} keyframes and {points:,} points: {private} MiB private, {peak} MiB peak resident."
    )
    yield from ()


def main() -> None:
    sections = (memory, queries, growth, indexing, fusion, lifting, parts, ros, command_line)
    names = [section.__name__ for section in sections]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(names)}; default: all")
    chosen = parser.parse_args().sections or names
    if unknown := set(chosen) - set(names):
        parser.error(f"there is no section {unknown.pop()!r}")
    for section in (section for section in sections if section.__name__ in chosen):
        for work, own, baseline, other in section():
            print(
                f"| {work} | {1e3 * own:.1f} ms | {baseline} | {1e3 * other:.1f} ms | {other / own:.2f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
