"""The objects in a folder: plain meshes, PartNet-Mobility models, or the Find3D authors' dataset."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from find3d_ros.errors import InvalidData
from find3d_ros.evaluation.partnet import list_models

MESH_SUFFIXES = (".glb", ".obj", ".ply", ".stl")


@dataclass(frozen=True)
class Source:
    name: str
    """Unique in its dataset, and fit for a file name."""
    kind: Literal["mesh", "partnet", "authors"]
    path: Path
    """Absolute. For the authors' dataset, the `labeled` folder."""
    category: str = ""
    """What the object is called. A PartNet-Mobility model says so itself."""
    split: str = ""


def find_sources(root: Path) -> list[Source]:
    root = root.resolve()
    if not root.is_dir():
        raise InvalidData(f"{root} is no folder. Give the folder that holds the meshes.")
    labeled = root / "labeled" if (root / "labeled").is_dir() else root
    if (labeled / "rendered").is_dir() and (labeled / "points").is_dir():
        sources = _authors(labeled)
    elif any((path.parent / "textured_objs").is_dir() for path in root.rglob("result.json")):
        sources = [Source(_name(root, folder), "partnet", folder) for folder in list_models(root)]
    else:
        files = sorted(path for path in root.rglob("*") if path.suffix.lower() in MESH_SUFFIXES)
        sources = [Source(_name(root, path), "mesh", path, _category(root, path)) for path in files]
    if not sources:
        raise InvalidData(f"{root} holds no object. Meshes end in one of: {', '.join(MESH_SUFFIXES)}.")
    name, count = Counter(source.name for source in sources).most_common(1)[0]
    if count > 1:
        raise InvalidData(f"{count} objects in {root} would be called {name}. Rename all but one.")
    return sources


def _authors(labeled: Path) -> list[Source]:
    """Folders are called `<class>_<uid>`. Where there are split files, they decide which objects count."""
    lists = [path for side in ("train", "val") if (path := labeled / "split" / f"{side}.txt").is_file()]
    sides = {line.strip(): path.stem for path in lists for line in path.read_text().splitlines()}
    return [
        Source(name, "authors", labeled, name.rpartition("_")[0].replace("_", " "), sides.get(name, ""))
        for name in sorted(path.name for path in (labeled / "rendered").iterdir() if path.is_dir())
        if name in sides or not lists
    ]


def _name(root: Path, path: Path) -> str:
    return "-".join(path.relative_to(root).parts) or path.name


def _category(root: Path, path: Path) -> str:
    """`power_drill/textured.obj` and `power_drill_02.glb` are both a power drill."""
    title = path.stem if path.parent == root else path.parent.name
    return " ".join(re.findall(r"[^\W\d_]+", title)).lower() or "object"
