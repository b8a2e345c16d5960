"""Turns a command's SOURCE, a recording or a saved scene, into an indexed scene."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from find3d_ros.cli.options import config_from, recording_options
from find3d_ros.errors import InvalidData

if TYPE_CHECKING:
    from rich.progress import Progress

    from find3d_ros.perception import Perception
    from find3d_ros.recordings import RecordingOptions
    from find3d_ros.results import OnStage

T = TypeVar("T")


def open_source(source: Path, args: argparse.Namespace, indexed: bool = True) -> "Perception":
    from find3d_ros.perception import Perception

    perception = Perception(config_from(args))
    read_source(
        perception, source, recording_options(args), lambda frames: progress(frames, "Reading frames")
    )
    if indexed:
        perception.index(lambda batches: progress(batches, "Indexing keyframes"))
    return perception


def read_source(
    perception: "Perception", source: Path, options: "RecordingOptions", watch: Callable[[Any], Iterable[Any]]
) -> None:
    from find3d_ros.graph.upright import way_up
    from find3d_ros.recordings import is_recording_file, open_recording
    from find3d_ros.recordings.bag import BagRecording
    from find3d_ros.recordings.feed import feed
    from find3d_ros.recordings.gravity import up_of
    from find3d_ros.scene.agreement import Contradiction

    if source.is_file() and not is_recording_file(source):
        perception.load(source)
        if options.up:
            perception.scene.up = options.up
        return
    recording = open_recording(source, options)
    if isinstance(recording, BagRecording):
        perception.scene.world_frame = recording.world_frame
    try:
        feed(perception.scene, watch(recording))
    except Contradiction as error:
        raise InvalidData(f"{source}: {error} To fuse it as it is, give --no-check-geometry.") from error
    if not (keyframes := perception.scene.snapshot().keyframes):
        raise InvalidData(
            f"No frame of {source} has depth within {perception.config.scene.max_depth} m, and beyond "
            f"{perception.config.scene.min_depth} m. Check --depth-scale, or set --max-depth or --min-depth."
        )
    perception.scene.up = up_of(recording, lambda: way_up(keyframes, perception.models).quarters)


def progress(items: Iterable[T], description: str) -> Iterable[T]:
    with _bars() as bars:
        yield from bars.track(items, description=description)


@contextmanager
def indexing_shown() -> Iterator["OnStage"]:
    """For a query that indexes as it goes. Nobody knows how far that will be."""
    with ExitStack() as stack:
        start = cache(lambda: stack.enter_context(_bars()).add_task("Indexing keyframes", total=None))

        def on_stage(stage: str) -> None:
            if stage == "indexing":
                start()

        yield on_stage


def _bars() -> "Progress":
    """On standard error, which leaves standard output to the results."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, redirect_stdout=False, transient=console.is_terminal)
