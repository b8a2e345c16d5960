"""Time this tree beside an earlier commit, on the same inputs, each in a process of its own.

    python benchmarks/against.py REVISION [--only SECTION...] [--cases FILE]

`first` takes a file of labelled cases, and asks the first few in its recording. Both sides use this tree's
ROS messages. `tasks` needs ROS 2.
"""

import argparse
import json
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from parts_speed import chair

from find3d_ros.cli.cases import camera_options
from find3d_ros.cli.options import recording_options
from find3d_ros.cli.source import read_source
from find3d_ros.evaluation.cases import read_room
from find3d_ros.evaluation.rooms import rooms
from find3d_ros.perception import Perception

HERE = Path(__file__).resolve().parent
SECTIONS = ("tasks", "views", "first")
FIRST_TASKS = 5


def inputs(section: str, cases: Path | None) -> tuple[object, ...]:
    if section == "views":
        return ([chair(count).cloud for count in (5000, 20_000, 500_000)],)
    if section == "tasks":
        truth, frames = rooms("report", 1)[0].read()
        return list(frames), [query.text for query in truth.queries]
    assert cases
    room, perception, frames = read_room(cases), Perception(), []
    watch = lambda recording: (frames.append(frame) or frame for frame in recording)  # noqa: E731
    read_source(perception, room.recording, recording_options(camera_options(room)), watch)
    return frames, perception.scene.up, [case.task for case in room.cases[:FIRST_TASKS]]


def probe(tree: Path, section: str, stored: Path) -> dict[str, list[tuple[float, str]]]:
    path = os.pathsep.join([str(tree), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, HERE / "probe.py", section, stored]
    output = subprocess.check_output(command, cwd=tree, env=os.environ | {"PYTHONPATH": path})
    return json.loads(output.splitlines()[-1])


def rows(earlier: Path, section: str, cases: Path | None) -> Iterator[str]:
    (stored := earlier / "inputs").write_bytes(pickle.dumps(inputs(section, cases)))
    now, then = (probe(tree, section, stored) for tree in (HERE.parent, earlier))
    for work in now:
        own, other = (statistics.median(seconds for seconds, _ in side[work]) for side in (now, then))
        yield f"| {work} | {1e3 * own:.1f} ms | {1e3 * other:.1f} ms | {other / own:.2f}× |"
        for side in (now, then):
            yield "    " + ", ".join(f"{1e3 * seconds:.0f} {note}".strip() for seconds, note in side[work])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("revision", metavar="REVISION")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--cases", type=Path, metavar="FILE")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive = ["git", "-C", HERE.parent, "archive", "--end-of-options", args.revision, "find3d_ros"]
        subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(archive), check=True)
        for section in (each for each in args.only if args.cases or each != "first"):
            for row in rows(Path(folder), section, args.cases):
                print(row, flush=True)


if __name__ == "__main__":
    main()
