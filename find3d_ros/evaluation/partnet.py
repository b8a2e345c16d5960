"""PartNet-Mobility models as part-labelled objects.

The protocol: every leaf name of a model's part tree is queried as written, with spaces for underscores,
except `other_leaf`, whose points belong to no part. Points are drawn by area from all surfaces, hidden
ones too. Each model gets its own fixed random rotation.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from find3d_ros.errors import InvalidData
from find3d_ros.parts.shape import Shape, sample_meshes
from find3d_ros.rendering import from_trimesh
from find3d_ros.scene.camera import pose_matrix

UNNAMED = "other_leaf"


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


def vocabulary(folders: list[Path]) -> dict[str, set[str]]:
    """For each category, the words in its models' part names."""
    words: dict[str, set[str]] = defaultdict(set)
    for folder in folders:
        words[_category(folder)].update(word for name, _ in _read_leaves(folder) for word in name.split("_"))
    return dict(words)


def random_rotation(name: str) -> Rotation:
    """Uniform over all rotations, and the same for the same name."""
    return Rotation.from_quat(np.random.default_rng(zlib.crc32(name.encode())).normal(size=4))


def read_model(folder: Path) -> LabelledObject:
    leaves = _read_leaves(folder)
    names = sorted({name for name, _ in leaves} - {UNNAMED})
    turn = pose_matrix(np.zeros(3), random_rotation(folder.name))
    # Textures lie beside the meshes' folder, where trimesh does not look by itself.
    assets = {f"../images/{path.name}": path.read_bytes() for path in folder.glob("images/*")}
    assets |= {path.name: path.read_bytes() for path in folder.glob("textured_objs/*.mtl")}
    meshes, labels = [], []
    for name, stem in leaves:
        scene = trimesh.load_scene(folder / "textured_objs" / f"{stem}.obj", resolver=assets, process=False)
        for mesh in from_trimesh(scene):
            meshes.append(mesh.moved(turn))
            labels.append(0 if name == UNNAMED else names.index(name) + 1)
    shape, owners = sample_meshes(meshes)
    parts = tuple(name.replace("_", " ") for name in names)
    return LabelledObject(folder.name, _category(folder), shape, parts, np.array(labels)[owners])


def _category(folder: Path) -> str:
    """`TrashCan` becomes `trash can`."""
    return re.sub(
        r"(?<=.)([A-Z])", r" \1", json.loads((folder / "meta.json").read_text())["model_cat"]
    ).lower()


def _read_leaves(folder: Path) -> list[tuple[str, str]]:
    """(part name, mesh file stem) pairs."""
    return list(_leaves(json.loads((folder / "result.json").read_text())))


def _leaves(nodes: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        yield from ((node["name"], stem) for stem in node.get("objs", ()))
        yield from _leaves(node.get("children", []))
