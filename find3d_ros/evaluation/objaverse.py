"""Objaverse-General, the Find3D paper's own benchmark."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from find3d_ros.errors import InvalidData
from find3d_ros.evaluation.part_benchmark import PartBenchmark, labelled
from find3d_ros.evaluation.partnet import LabelledObject, random_rotation
from find3d_ros.parts.files import read_shape

CLOUD = "points5000.pcd"


def objaverse(split: Path) -> PartBenchmark:
    """`split` holds folders called `<class>_<uid>`."""
    folders = sorted(path.parent for path in split.glob(f"*/{CLOUD}"))
    if not folders:
        raise InvalidData(f"{split} holds no <class>_<uid>/{CLOUD}. Give a split's folder, such as unseen.")
    return PartBenchmark([partial(_read, folder) for folder in folders], by_class=False, resampled=False)


def _read(folder: Path, rotated: bool) -> LabelledObject:
    try:
        names = json.loads((folder / "label_map.json").read_bytes())
        parts = [names[str(label + 1)] for label in range(len(names))]
        labels = np.load(folder / "labels.npy")
    except (ValueError, LookupError, TypeError, EOFError) as error:
        raise InvalidData(f"{folder} needs labels.npy and a label_map.json from 1 up: {error!r}.") from error
    category, shape = folder.name.rpartition("_")[0].replace("_", " "), read_shape(folder / CLOUD)
    return labelled(
        folder.name, category, shape, parts, labels, random_rotation(folder.name) if rotated else None
    )
