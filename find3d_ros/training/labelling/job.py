"""Filling a dataset folder, so that a killed run loses only the objects that it was working on."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import track

from find3d_ros.config import ModelConfig
from find3d_ros.errors import InvalidData
from find3d_ros.training.dataset import OBJECTS, RECORD, example_path
from find3d_ros.training.folders import claimed, write_whole
from find3d_ros.training.labelling.engine import Outcome
from find3d_ros.training.labelling.sources import Source
from find3d_ros.training.settings import LabelConfig

SKIPPED = "skipped.json"


def fill_dataset(
    dataset: Path,
    sources: Sequence[Source],
    label: Callable[[Sequence[Source]], Iterable[Outcome]],
    config: LabelConfig,
    models: ModelConfig,
) -> None:
    """Label the sources that `dataset` lacks. Those that were skipped before are tried again."""
    console, models = Console(stderr=True, highlight=False, markup=False, soft_wrap=True), models.resolved()
    settings = {**asdict(config), "segmenter": models.segmenter, "namer": models.pointer}
    with claimed(dataset / RECORD, settings, dataset / OBJECTS):
        waiting = [source for source in sources if not example_path(dataset, source.name).exists()]
        skipped: dict[str, str] = {}
        for outcome in track(label(waiting) if waiting else [], "Labelling", len(waiting), console=console):
            if outcome.sheet:
                write_whole(dataset / "sheets" / f"{outcome.name}.jpg", outcome.sheet)
            if outcome.problem:
                skipped[outcome.name] = outcome.problem
                console.print(f"Skipped {outcome.name}: {outcome.problem}")
            else:
                write_whole(example_path(dataset, outcome.name), outcome.example)
                console.print(f"Labelled {outcome.name}")
        write_whole(dataset / SKIPPED, json.dumps(skipped, indent=2, sort_keys=True).encode())
    if len(skipped) == len(sources):
        raise InvalidData(f"No object could be labelled; {dataset / SKIPPED} says why.")
    done = len(sources) - len(waiting)
    console.print(f"{len(waiting) - len(skipped)} labelled, {done} done before, {len(skipped)} skipped.")
