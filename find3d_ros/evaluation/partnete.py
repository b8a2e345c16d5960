"""PartNet-E's test set, as the Find3D paper uses it."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.evaluation.part_benchmark import PartBenchmark, labelled
from find3d_ros.evaluation.partnet import LabelledObject, random_rotation, spoken
from find3d_ros.parts.files import read_shape

META = "PartNetE_meta.json"


def partnete(root: Path, per_class: int | None = None, allow_pickle: bool = False) -> PartBenchmark:
    if not allow_pickle:
        raise InvalidRequest(
            "PartNet-E's label.npy files are pickles, which can run code. If you trust your copy, add "
            "--allow-pickle."
        )
    try:
        classes = dict(json.loads((root / META).read_bytes()))
    except (ValueError, TypeError) as error:
        raise InvalidData(f"{root / META} must list part names by class: {error}.") from error
    objects = [
        partial(_read, cloud.parent, parts)
        for name, parts in classes.items()
        for cloud in sorted((root / "test" / name).glob("*/pc.ply"))[:per_class]
    ]
    if not objects:
        raise InvalidData(f"{root} holds no test/<Class>/<id>/pc.ply of a class in {META}.")
    return PartBenchmark(objects)


def _read(folder: Path, parts: list[str], rotated: bool) -> LabelledObject:
    name = f"{folder.parent.name}-{folder.name}"
    try:
        labels = np.load(folder / "label.npy", allow_pickle=True).item()["semantic_seg"] + 1
        turn = _rotation(folder / "rand_rotation.pt", name) if rotated else None
    except Exception as error:  # Unpickling raises whatever a damaged file runs it into.
        raise InvalidData(f"label.npy or rand_rotation.pt in {folder} cannot be read: {error!r}") from error
    return labelled(name, spoken(folder.parent.name), read_shape(folder / "pc.ply"), parts, labels, turn)


def _rotation(path: Path, name: str) -> Rotation:
    """Rz·Ry·Rx of the stored angles. PartNet-E as first published has none."""
    if not path.exists():
        return random_rotation(name)
    return Rotation.from_euler("xyz", torch.load(path, "cpu", weights_only=True).numpy().ravel())
