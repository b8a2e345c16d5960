"""What `find3d label` writes and `find3d train` reads: one safetensors file per object."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from find3d_ros.errors import InvalidData
from find3d_ros.parts.shape import Shape

RECORD, OBJECTS = "dataset.json", "objects"


@dataclass(frozen=True, eq=False)
class Example:
    category: str
    shape: Shape
    """N points, with colours and normals."""
    names: tuple[str, ...]
    """M part names. One may repeat, because each view gives its own masks."""
    masks: np.ndarray
    """(M, N) bool. They may overlap."""
    texts: np.ndarray
    """(2, M, 768) unit vectors: each name alone, then with the category, as a part query words it."""
    split: str = ""
    """`train` or `val`, where the source has decided that."""

    def to_bytes(self) -> bytes:
        _, first, rows = np.unique(self.names, return_index=True, return_inverse=True)
        arrays = {
            "points": self.shape.points.astype(np.float32),
            "colors": self.shape.cloud.colors,
            "normals": np.asarray(self.shape.normals, np.float16),
            "masks": np.packbits(self.masks, axis=1),
            "texts": self.texts[:, first].astype(np.float16),
            "text_rows": rows.astype(np.int32),
        }
        about = json.dumps({"category": self.category, "names": self.names, "split": self.split})
        return save({key: np.ascontiguousarray(array) for key, array in arrays.items()}, {"about": about})

    @classmethod
    def read(cls, path: Path) -> "Example":
        about, arrays = _read(path, "points", "colors", "normals", "masks", "texts", "text_rows")
        points, colors, normals, masks, texts, rows = arrays
        return cls(
            about["category"],
            Shape(points.astype(np.float64), colors, normals.astype(np.float32)),
            tuple(about["names"]),
            np.unpackbits(masks, axis=1, count=len(points)).view(bool),
            texts[:, rows].astype(np.float32),
            about["split"],
        )


def example_path(dataset: Path, name: str) -> Path:
    return dataset / OBJECTS / f"{name}.safetensors"


def list_examples(dataset: Path) -> list[Path]:
    paths = sorted(dataset.glob(f"{OBJECTS}/*.safetensors"))
    if not paths or not (dataset / RECORD).is_file():
        raise InvalidData(f"{dataset} is no dataset with objects. Make one with `find3d label`.")
    return paths


def split(paths: Sequence[Path], validation_share: float) -> tuple[list[Path], list[Path]]:
    """Training and validation objects. Each is placed by its name, so new objects move no old one."""
    sides: dict[str, list[Path]] = {"train": [], "val": []}
    for path in paths:
        drawn = "val" if zlib.crc32(path.stem.encode()) < validation_share * 2**32 else "train"
        sides[_read(path)[0]["split"] or drawn].append(path)
    return sides["train"], sides["val"]


def _read(path: Path, *keys: str) -> tuple[dict, list[np.ndarray]]:
    try:
        with safe_open(path, "np") as file:
            return json.loads(file.metadata()["about"]), [file.get_tensor(key) for key in keys]
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InvalidData(f"{path} is damaged ({error}). Delete it and run `find3d label` again.") from error
