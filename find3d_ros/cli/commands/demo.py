"""Answer a task in the room that ships with the package, without ROS."""

import argparse
from pathlib import Path

from find3d_ros.cli.commands import segment
from find3d_ros.demo import ROOM, TASK


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", default=[TASK], metavar="TASK", help=f'default: "{TASK}"')
    segment.add_query_options(parser)
    parser.set_defaults(source=ROOM, out=Path("out"))


def run(args: argparse.Namespace) -> int:
    return segment.run(args)
