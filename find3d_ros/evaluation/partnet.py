"""PartNet-Mobility models as part-labelled objects.

The protocol: every leaf name of a model's part tree is queried as written, with spaces for underscores,
except `other_leaf`, whose points belong to no part. Points are drawn by area from all surfaces, hidden
ones too. Each model gets its own fixed random rotation.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.spatial.transform import Rotation

from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.parts.shape import MESH_SAMPLES, Shape, sample_meshes
from find3d_ros.scene.camera import pose_matrix
from find3d_ros.simulation.mobility import read_meshes

UNNAMED = "other_leaf"

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class LabelledObject:
    name: str
    category: str
    shape: Shape
    parts: tuple[str, ...]
    labels: np.ndarray
    """(N,) 0 for no part; parts count from 1."""


def list_models(root: Path) -> list[Path]:
    """Model folders by category, then by id, so that every second one makes a balanced half."""
    folders = [found.parent for found in root.rglob("result.json")]
    if not folders:
        raise InvalidData(f"{root} holds no PartNet-Mobility model, which is a folder with a result.json.")
    return sorted(folders, key=lambda folder: (_category(folder), folder.name))


def held_out(objects: Sequence[T], every: int) -> Sequence[T]:
    """The last of each `every` objects. `find3d label` leaves these out, and `find3d eval` scores them."""
    if every < 2:
        raise InvalidRequest(f"The hold-out is {every}; use 2 or more, such as 4 for every fourth object.")
    return objects[every - 1 :: every]


def vocabulary(folders: list[Path]) -> dict[str, set[str]]:
    """For each category, the words in its models' part names."""
    words: dict[str, set[str]] = defaultdict(set)
    for folder in folders:
        words[_category(folder)].update(word for name, _ in _read_leaves(folder) for word in name.split("_"))
    return dict(words)


def random_rotation(name: str) -> Rotation:
    """Uniform over all rotations, and the same for the same name."""
    return Rotation.from_quat(np.random.default_rng(zlib.crc32(name.encode())).normal(size=4))


def read_model(folder: Path, points: int = MESH_SAMPLES, rotated: bool = True) -> LabelledObject:
    leaves = _read_leaves(folder)
    names = sorted({name for name, _ in leaves} - {UNNAMED})
    turn = pose_matrix(np.zeros(3), random_rotation(folder.name) if rotated else Rotation.identity())
    meshes, labels = [], []
    for name, stem in leaves:
        for mesh in read_meshes(folder, [stem]):
            meshes.append(mesh.moved(turn))
            labels.append(0 if name == UNNAMED else names.index(name) + 1)
    shape, owners = sample_meshes(meshes, points)
    parts = tuple(name.replace("_", " ") for name in names)
    return LabelledObject(folder.name, _category(folder), shape, parts, np.array(labels)[owners])


def spoken(category: str) -> str:
    """`TrashCan` becomes `trash can`."""
    return re.sub(r"(?<=[a-z])([A-Z])", r" \1", category).lower()


def _category(folder: Path) -> str:
    return spoken(json.loads((folder / "meta.json").read_text())["model_cat"])


def _read_leaves(folder: Path) -> list[tuple[str, str]]:
    """(part name, mesh file stem) pairs."""
    return list(_leaves(json.loads((folder / "result.json").read_text())))


def _leaves(nodes: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        yield from ((node["name"], stem) for stem in node.get("objs", ()))
        yield from _leaves(node.get("children", []))
