"""The benchmark of simulated rooms."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np

from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.evaluation.partnet import list_models
from find3d_ros.evaluation.sample import Query, Sample, Truth
from find3d_ros.scene.frame import Frame
from find3d_ros.simulation.layout import Catalogue, random_room
from find3d_ros.simulation.mobility import kind_of
from find3d_ros.simulation.questions import ABSENT, PRESENT, Question, questions
from find3d_ros.simulation.scanning import Scan, scan
from find3d_ros.simulation.sensor import record

SPLITS = ("tune", "report")
VERSION = 1
"""Part of each room's cache key. Raise it with any change to the simulator."""
ATTEMPTS = 20


def rooms(split: str, count: int, models: Path | None = None) -> list[Sample]:
    """The first `count` rooms of a split. The splits share neither seeds nor PartNet-Mobility `models`."""
    if split not in SPLITS:
        raise InvalidRequest(f"There is no split {split!r}; use one of: {', '.join(SPLITS)}.")
    if count < 1:
        raise InvalidRequest(f"The number of rooms is {count}; use at least 1.")
    half = SPLITS.index(split)
    catalogue = (
        {} if models is None else {kind: each[half::2] for kind, each in usable_models(models).items()}
    )
    digest = zlib.crc32(" ".join(folder.name for each in catalogue.values() for folder in each).encode())
    names = [f"{split}-{index:02d}" for index in range(count)]
    return [
        Sample(name, f"{name}-v{VERSION}-{digest:08x}", partial(_read, (half, index), catalogue))
        for index, name in enumerate(names)
    ]


def usable_models(root: Path) -> Catalogue:
    catalogue: dict[str, list[Path]] = {}
    for folder in {folder.name: folder for folder in list_models(root)}.values():
        if kind := kind_of(folder):
            catalogue.setdefault(kind, []).append(folder)
    if not catalogue:
        raise InvalidData(f"{root} holds no cabinet, fridge, dishwasher or microwave with labelled handles.")
    return catalogue


def simulate(rng: np.random.Generator, catalogue: Catalogue) -> tuple[Scan, list[Question]]:
    """The first random room that offers a full set of tasks."""
    for _ in range(ATTEMPTS):
        scanned = scan(rng, random_room(rng, catalogue))
        if len(asked := questions(rng, scanned)) == PRESENT + ABSENT:
            return scanned, asked
    raise InvalidData(f"None of {ATTEMPTS} rooms offered {PRESENT} tasks. Try other models, or none.")


def _read(seed: tuple[int, int], catalogue: Catalogue) -> tuple[Truth, list[Frame]]:
    rng = np.random.default_rng(seed)
    scanned, asked = simulate(rng, catalogue)
    points, meshes = scanned.laser_scan()
    queries = tuple(_query(f"{index:02d}", each, scanned, meshes) for index, each in enumerate(asked))
    return Truth(points, queries), record(rng, scanned)


def _query(id: str, question: Question, scanned: Scan, meshes: np.ndarray) -> Query:
    control, owner = question.control, question.owner
    if control is None or owner is None:
        return Query(id, question.text, (), question.tags)
    instances = tuple(np.flatnonzero(scanned.room.owns(element)[meshes]) for element in control.elements)
    motion = control.motion if control.kind in ("drawer", "door") else None
    approach = tuple(owner.approach.tolist())
    return Query(id, question.text, instances, question.tags, control.affordance.value, motion, approach)
