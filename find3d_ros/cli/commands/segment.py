"""Find the 3D points to act on for each task.

The exit code is 0 whenever every task was answered, also with not_found or ambiguous. A task that cannot
be read makes it 1, and the others are still answered.
"""

import argparse
import json
import re
import sys
from pathlib import Path

from find3d_ros.cli.options import add_camera_options, add_model_options, add_scene_options, add_settings
from find3d_ros.cli.source import indexing_shown, open_source
from find3d_ros.config import GripperConfig, QueryConfig
from find3d_ros.errors import InvalidRequest
from find3d_ros.output.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a recording or a saved scene")
    parser.add_argument("tasks", nargs="+", metavar="TASK", help='such as "open the top drawer"')
    add_query_options(parser)


def add_query_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per task")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a picture, PLY and page per task")
    add_settings(parser, "query", QueryConfig)
    add_settings(parser, "gripper", GripperConfig)
    add_camera_options(parser)
    add_scene_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from find3d_ros.output.table import print_answer
    from find3d_ros.tasks.parser import parse_task
    from find3d_ros.tasks.reference import without_node

    refusals = {}
    for task in args.tasks:
        try:
            parse_task(
                without_node(task)[0]
            )  # Refuse an unusable task before minutes of indexing, not after.
        except InvalidRequest as error:
            refusals[task] = error
    if refusals.keys() >= set(args.tasks):
        raise InvalidRequest("\n".join(map(str, refusals.values())))
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    # Several tasks get the whole scene, so that no answer depends on their order.
    perception, failed = open_source(args.source, args, indexed=len(args.tasks) > 1), False
    for number, task in enumerate(args.tasks, 1):
        try:
            with indexing_shown() as on_stage:
                answer = perception.segment(task, on_stage=on_stage)
        except InvalidRequest as error:
            failed = True
            print(f"find3d: {printable(error)}", file=sys.stderr)
            if args.json:
                print(
                    json.dumps({"task": task, "status": "error", "error": str(error), "instances": []}),
                    flush=True,
                )
            continue
        if args.json:
            print(json.dumps(answer.summary()), flush=True)
        else:
            print_answer(answer)
        if args.out:
            from find3d_ros.output.files import write_files

            stem = args.out / "-".join([f"{number:02d}", *re.findall(r"[a-z0-9]+", task.lower())])[:80]
            written = write_files(stem, answer, perception.scene.cloud(), perception.scene.up)
            print(f"Wrote {', '.join(map(str, written))}", file=sys.stderr)
    return int(failed)
