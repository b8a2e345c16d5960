"""Objects whose parts have names already."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from find3d_ros.errors import InvalidData
from find3d_ros.evaluation.partnet import read_model
from find3d_ros.parts.shape import Shape
from find3d_ros.training.labelling.sources import Source


@dataclass(frozen=True, eq=False)
class NamedMasks:
    category: str
    shape: Shape
    names: tuple[str, ...]
    masks: np.ndarray
    """(M, N) bool: for each name, its points."""


def from_partnet(source: Source, points: int) -> NamedMasks:
    model = read_model(source.path, points)
    masks = model.labels == np.arange(1, len(model.parts) + 1)[:, None]
    return NamedMasks(model.category, model.shape, model.parts, masks)


def from_authors(source: Source) -> NamedMasks:
    cloud = source.path / "points" / source.name.rpartition("_")[2]
    merged = source.path / "rendered" / source.name / "oriented" / "masks" / "merged"
    shape = Shape.from_arrays(*(_array(cloud / f"{name}.pt") for name in ("points", "rgb", "normals")))
    if shape.normals is None:
        raise InvalidData(f"{cloud / 'normals.pt'} holds a normal that is zero or not finite.")
    # The authors' README and their code name this file differently.
    short = merged / "mask2pts.pt"
    masks = _array(short if short.exists() else merged / "mask2points.pt") > 0
    names = tuple(line.strip() for line in (merged / "mask_labels.txt").read_text().strip().splitlines())
    if masks.shape != (len(names), len(shape.points)):
        raise InvalidData(
            f"The masks are {masks.shape} for {len(names)} names and {len(shape.points)} points."
        )
    return NamedMasks(source.category, shape, names, masks)


def _array(path: Path) -> np.ndarray:
    return torch.load(path, "cpu", weights_only=True).detach().float().numpy()
