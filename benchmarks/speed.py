"""Time each feature beside its baseline, in one run. Real models; simulated rooms of the report split.

    make benchmark [ARGS="queries growth"]

`ros` needs ROS 2, and the baseline of `fusion` needs Open3D. Without them, those are left out.
"""

import argparse
import gc
import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
import transformers
from parts_speed import PARTS, chair, plain_forward
from scenes import BUILDING, MODELS, ROOMS, building, room, size_of

from find3d_ros.config import SceneConfig
from find3d_ros.demo import ROOM
from find3d_ros.parts import Find3D
from find3d_ros.parts.network.preprocess import prepare
from find3d_ros.perception import Perception
from find3d_ros.query.scope import Scope
from find3d_ros.recordings import open_recording
from find3d_ros.results import Status
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.voxels import VoxelCloud

FIND3D = Path(sys.executable).with_name("find3d")
PAUSE = 0.1
"""Seconds between calls to the nodes."""
Row = tuple[str, float] | tuple[str, float, str, float]
"""The work and its seconds, then the baseline and its seconds if there is like work to compare."""
SOCKET = "plug the charger into the right socket"


def seconds(
    job: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeats):
        started = clock()
        job()
        times.append(clock() - started)
    return statistics.median(times)


def run(*arguments: object) -> str:
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, check=True
    ).stdout.decode()


@cache
def answers(count: int, scope: Scope | None = None) -> dict[str, tuple[float, Status]]:
    """The time and verdict of each of the first room's tasks, asked for the first time."""
    (perception := building(count)).prepare()
    found = {}
    for task in (*room(0)[0], SOCKET):
        started, status = time.perf_counter(), perception.segment(task, scope=scope).status
        found[task] = time.perf_counter() - started, status
    return found


def queries() -> Iterator[Row]:
    def unindexed() -> Perception:
        perception = Perception(models=MODELS)
        for frame in room(0)[1]:
            perception.scene.add(frame)
        return perception

    def paper(task: str) -> float:
        (perception := building(1)).scene.cloud()
        return perception.segment(task, "paper").seconds

    tasks, keyframes = room(0)[0][::2], room(0)[2]
    own, ready = (
        statistics.median(answers(1)[task][0] for task in tasks),
        statistics.median(map(paper, tasks)),
    )
    yield f"New task on a built graph, {size_of(1)}", own, "`paper`, with its index ready", ready
    detection = seconds(lambda: MODELS.detector.encode([keyframe.color() for keyframe in keyframes]))
    cold = statistics.median(seconds(partial(unindexed().segment, task)) for task in tasks)
    yield "The same tasks, from unindexed keyframes", cold, "`paper`, with its detection", detection + ready
    perception = unindexed()
    yield "Indexing all of them", seconds(perception.index)
    yield "Then building the whole graph, with masks", seconds(perception.prepare)


def preparation_times(count: int) -> tuple[float, float, float]:
    """For a whole scene, for its longest step, and after each of its last keyframes."""
    perception, steps = building(count), []
    snapshot, after = perception.scene.snapshot(), []
    perception.scene.restore(replace(snapshot, keyframes=snapshot.keyframes[:-3]))
    more = [True]
    while more[-1]:
        steps.append(seconds(lambda: more.append(perception.index_step())))
    for missing in reversed(range(3)):
        perception.scene.restore(replace(snapshot, keyframes=snapshot.keyframes[: -missing or None]))
        after.append(seconds(perception.prepare))
    return sum(steps), max(steps), statistics.median(after)


def growth() -> Iterator[Row]:
    """In the first room's region, a task has the same answer in a scene of any size."""
    for where, scope in (("in its room's region", Scope((2.5, 2.0, 1.0), 5.0)), ("with no region", None)):
        small, large = answers(1, scope), answers(ROOMS, scope)
        alike = [task for task in small if small[task][1] is large[task][1]]
        for which, tasks in (
            ("all", list(small)),
            ("the same verdict", alike),
            ("the right socket", [SOCKET]),
        ):
            few, many = (statistics.median(side[task][0] for task in tasks) for side in (small, large))
            yield f"New task {where}, {which} ({len(tasks)}), {ROOMS} rooms", many, "one room", few
    works = "Building a loaded scene's graph", "Its longest step", "Rebuilding after a new keyframe"
    for work, few, many in zip(works, *map(preparation_times, (ROOMS, BUILDING)), strict=True):
        yield f"{work}, {size_of(BUILDING)}", many, size_of(ROOMS), few


def detector() -> Iterator[Row]:
    image, name = room(0)[2][0].color(), MODELS.config.detector
    processor = transformers.AutoProcessor.from_pretrained(name)
    model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(name, dtype=torch.float32)

    @torch.inference_mode()
    def stock() -> None:
        model(**processor(text=[["a photo of a handle"]], images=image, return_tensors="pt"))

    ours = seconds(lambda: MODELS.detector.encode([image]), 9)
    yield "One look of the detector", ours, "stock transformers, float32", seconds(stock, 9)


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


def network() -> Iterator[Row]:
    """Speed does not depend on the weights' values, so they are random."""
    torch.manual_seed(0)
    model, voxels, texts = Find3D().eval(), prepare(chair(5000)), torch.randn(768, len(PARTS))
    inputs = torch.from_numpy(voxels.cells), torch.from_numpy(voxels.features)
    jobs = torch.inference_mode()(lambda: model(*inputs)), lambda: plain_forward(model, *inputs)
    # Random weights give every cell nearly the same feature, so each score is taken from its mean.
    ours, plain = ((scores - scores.mean(0)).argmax(1) for scores in (job() @ texts for job in jobs))
    work = f"Find3D forward pass ({(ours == plain).float().mean():.2%} of labels equal)"
    yield work, seconds(jobs[0], 9), "plain float32", seconds(jobs[1], 9)


def parts() -> Iterator[Row]:
    for count in (5000, 500_000):
        perception, shape = Perception(models=MODELS), chair(count)
        new, again = (
            perception.find_parts("chair", ["seat", "leg"], shape, "views").seconds for _ in range(2)
        )
        yield f"Parts of a new object by `views`, {count:,} points", new
        yield "The same parts again", again


def ros() -> Iterator[Row]:
    if not importlib.util.find_spec("find3d_ros.srv"):
        print("Left out ros: run `make benchmark`", file=sys.stderr)
        return
    from over_ros import calls

    from find3d_ros.ros.conversions import cloud_message, header

    scene, demo, task = building(1), Perception(models=MODELS), room(0)[0][0]
    for frame in open_recording(ROOM):
        demo.scene.add(frame)
    mug = {"object": "mug", "parts": ["handle"], "method": "views"}
    cases = [
        ("Known task", scene, "functional_segment", {"task": task}, lambda: scene.segment(task)),
        ("Known parts in a scene", demo, "find_parts", mug, lambda: demo.find_parts(**mug)),
    ]
    seat = {"object": "chair", "parts": ["seat", "leg"], "method": "views"}
    for cloud in (chair(5000).cloud, chair(500_000).cloud):
        fields = seat | {"cloud": cloud_message(header("map", 0), cloud)}
        call = partial(demo.find_parts, **seat, source=cloud)
        cases.append((f"Known parts of {len(cloud):,} points", demo, "find_parts", fields, call))
    for work, perception, name, fields, call in cases:
        perception.prepare()
        with calls(perception, name, **fields) as (service, action):
            times = []
            for _ in range(20):
                times.append([(time.sleep(PAUSE), seconds(job))[1] for job in (call, service, action)])
        python, by_service, by_action = np.median(times, axis=0)
        yield f"{work}, through the service", by_service, "the Python call", python
        yield f"{work}, through the action", by_action, "the Python call", python


def command_line() -> Iterator[Row]:
    task = room(0)[0][0]
    yield "`find3d --help`", seconds(lambda: run(FIND3D, "--help"), 3)
    yield "`find3d explain`", seconds(lambda: run(FIND3D, "explain", task), 3)
    with tempfile.TemporaryDirectory() as folder:
        demo, small, large = (Path(folder, name) for name in ("demo", "small", "large"))
        building(1).save(small)
        building(BUILDING).save(large)
        whole = seconds(lambda: run(FIND3D, "build", ROOM, "-o", demo))
        yield "`find3d build` on the demo room's 16 frames", whole
        mug = "--object", "mug", "--parts", "handle", "--method", "views"
        for work, arguments in {
            f"`find3d segment`, {size_of(1)}": ("segment", small, task),
            f"`find3d segment`, {size_of(BUILDING)}": ("segment", large, task),
            "`find3d parts` in the demo room": ("parts", demo, *mug),
        }.items():
            yield f"{work}, start to exit", seconds(partial(run, FIND3D, *arguments))


def memory() -> Iterator[Row]:
    """In a process of its own, without the simulator and the baselines."""
    with tempfile.TemporaryDirectory() as folder:
        building(BUILDING).save(scene := Path(folder, "scene"))
        report = run(Path(__file__).with_name("peak_memory.py"), scene, *room(0)[0])
    print(f"With {size_of(BUILDING)}:\n{report}", end="")
    yield from ()


def main() -> None:
    sections = (queries, growth, detector, fusion, network, parts, ros, command_line, memory)
    names = [section.__name__ for section in sections]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(names)}; default: all")
    chosen = parser.parse_args().sections or names
    if unknown := set(chosen) - set(names):
        parser.error(f"there is no section {unknown.pop()!r}")
    print(MODELS.runtime)
    room(0)
    gc.freeze()  # As the nodes do once their models are loaded.
    for section in (section for section in sections if section.__name__ in chosen):
        for work, own, *baseline in section():
            beside = (
                f" {baseline[0]} | {1e3 * baseline[1]:.1f} ms | {baseline[1] / own:.2f}× |"
                if baseline
                else ""
            )
            print(f"| {work} | {1e3 * own:.1f} ms |{beside}", flush=True)


if __name__ == "__main__":
    main()
