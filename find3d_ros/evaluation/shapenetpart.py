"""ShapeNetPart's test set, in the HDF5 files that PointNet introduced."""

import json
from collections import Counter
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from find3d_ros.errors import InvalidData
from find3d_ros.evaluation.part_benchmark import PartBenchmark, labelled
from find3d_ros.evaluation.partnet import LabelledObject, random_rotation
from find3d_ros.parts.shape import Shape

PARTS = {
    "airplane": ("body", "wing", "tail", "engine"),
    "bag": ("handle", "body"),
    "cap": ("panels", "peak"),
    "car": ("roof", "hood", "wheel", "body"),
    "chair": ("back", "seat", "leg", "arm"),
    "earphone": ("earphone", "headband", "wire"),
    "guitar": ("head", "neck", "body"),
    "knife": ("blade", "handle"),
    "lamp": ("base", "shade", "canopy", "tube"),
    "laptop": ("keyboard", "screen"),
    "motorbike": ("gas tank", "seat", "wheel", "handle", "light", "body"),
    "mug": ("handle", "body"),
    "pistol": ("barrel", "handle", "trigger"),
    "rocket": ("body", "fin", "nose"),
    "skateboard": ("wheel", "deck", "bar"),
    "table": ("top", "leg", "drawer"),
}
"""In the order of the files' 16 classes and 50 part ids."""
FIRST_ID = np.cumsum([0, *map(len, PARTS.values())])


def shapenetpart(root: Path, per_class: int | None = None, wordings: Path | None = None) -> PartBenchmark:
    """`wordings` is a JSON file with other part names for some classes."""
    files = sorted([*root.glob("*test*.h5"), *root.glob("hdf5_data/*test*.h5")])
    if not files:
        raise InvalidData(f"{root} holds no hdf5_data/*test*.h5.")
    parts, objects = list((PARTS | (_read_wordings(wordings) if wordings else {})).items()), []
    counts: Counter[int] = Counter()
    for file in files:
        for row, (points, index, ids) in enumerate(zip(*_read_file(file), strict=True)):
            counts[index] += 1
            if per_class is None or counts[index] <= per_class:
                labels = ids.astype(int) - FIRST_ID[index] + 1
                objects.append(partial(_object, f"{file.stem}-{row}", *parts[index], points, labels))
    return PartBenchmark(objects, resampled=False, has_none=False, normal_radius=0.2)


def _object(
    name: str, category: str, parts: tuple[str, ...], points: np.ndarray, labels: np.ndarray, rotated: bool
) -> LabelledObject:
    turn = random_rotation(name) if rotated else None
    return labelled(name, category, Shape.from_arrays(points), parts, labels, turn)


def _read_file(path: Path) -> tuple[np.ndarray, list[int], np.ndarray]:
    try:
        with h5py.File(path) as file:
            points, classes, ids = (file[key][:] for key in ("data", "label", "pid"))
    except (OSError, KeyError) as error:
        raise InvalidData(f"{path} is no HDF5 file with data, label and pid: {error}") from error
    if not len(points) == classes.size == len(ids) or not np.isin(classes, range(len(PARTS))).all():
        raise InvalidData(f"{path} must have a class below {len(PARTS)} and part ids for each cloud.")
    return points, classes.ravel().astype(int).tolist(), ids


def _read_wordings(path: Path) -> dict[str, tuple[str, ...]]:
    try:
        wordings = {name: tuple(map(str, parts)) for name, parts in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError, TypeError) as error:
        raise InvalidData(f'{path} must be JSON such as {{"mug": ["grip", "cup"]}}.') from error
    for name, parts in wordings.items():
        if name not in PARTS or len(parts) != len(PARTS[name]):
            raise InvalidData(f"{path}: {name!r} does not match these classes and parts: {PARTS}.")
    return wordings
