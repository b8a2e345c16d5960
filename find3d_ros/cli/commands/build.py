"""Turn a recording into a scene file with its graph, so that later queries start at once."""

import argparse
from pathlib import Path

from find3d_ros.cli.options import add_camera_options, add_model_options, add_scene_options
from find3d_ros.cli.source import open_source
from find3d_ros.errors import InvalidRequest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a scan's folder or file, or a bag")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SCENE", help="the file to write")
    add_camera_options(parser)
    add_scene_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from find3d_ros.scene.scene_file import is_scene_file

    if args.output.exists() and not is_scene_file(args.output):
        raise InvalidRequest(f"{args.output} exists and is not a scene file. Choose another name for -o.")
    perception = open_source(args.recording, args)
    perception.prepare()
    perception.save(args.output)
    snapshot = perception.scene.snapshot()
    up = ",".join(f"{x:.3f}" for x in snapshot.up)
    print(f"Wrote {args.output}: {len(snapshot.keyframes)} keyframes, up is {up}.")
    return 0
