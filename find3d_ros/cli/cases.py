"""Files of labelled cases as scenes, for `eval cases` and `calibrate`."""

import argparse
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from find3d_ros.cli.options import add_camera_options, recording_options
from find3d_ros.cli.source import progress, read_source
from find3d_ros.errors import InvalidData

if TYPE_CHECKING:
    from find3d_ros.evaluation.cases import Room
    from find3d_ros.perception import Perception


def add_case_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="labelled cases, as JSON")
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="keep what the models saw here for the next run"
    )


def visit(
    rooms: Sequence["Room"], perception: "Perception", cache: Path | None, description: str
) -> Iterator["Room"]:
    """Each room, while its recording is the scene."""
    for room in progress(rooms, description):
        stored = cache / f"{_key(room)}.scene" if cache else None
        perception.clear()
        if stored and stored.exists():
            perception.load(stored)
        else:
            read_source(perception, room.recording, recording_options(camera_options(room)), iter)
        known = _looks(perception)
        perception.index()
        yield room
        if stored and (known != _looks(perception) or not stored.exists()):
            perception.save(stored)


def _looks(perception: "Perception") -> list[list[int]]:
    return [list(map(id, keyframe.layers.values())) for keyframe in perception.scene.snapshot().keyframes]


def _key(room: "Room") -> str:
    """It changes with the recording's files and options."""
    files = sorted(room.recording.rglob("*")) if room.recording.is_dir() else [room.recording]
    state = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files if path.exists()]
    return f"{room.recording.name}-{hashlib.sha256(repr((state, room.options)).encode()).hexdigest()[:12]}"


def camera_options(room: "Room") -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    add_camera_options(parser)
    try:
        args, unknown = parser.parse_known_args(room.options)
    except argparse.ArgumentError as error:
        raise InvalidData(f"The options of {room.name} cannot be used: {error}") from error
    if unknown:
        raise InvalidData(
            f"{room.name} has the option {unknown[0]}, but only camera options are allowed there."
        )
    return args
