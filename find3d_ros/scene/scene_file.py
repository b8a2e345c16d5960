"""The scene file: a zip of NumPy arrays, never pickled. docs/scenes.md describes the format."""

import json
import os
import tempfile
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from find3d_ros.errors import InvalidData
from find3d_ros.scene.camera import Camera
from find3d_ros.scene.keyframe import TILES, Keyframe
from find3d_ros.scene.scene import Snapshot

FORMAT = "find3d-scene"
VERSION = 1
MANIFEST = "scene.json"


def is_scene_file(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST).exists()


def save_scene(snapshot: Snapshot, path: str | Path) -> None:
    """Write the file whole or not at all."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder) / "scene"
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                _write(snapshot, archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def load_scene(path: str | Path, max_bytes: int) -> Snapshot:
    """Read a scene whose keyframes take at most about `max_bytes` of memory."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            if size > 1.01 * max_bytes:
                raise InvalidData(
                    f"{path} unpacks to {size >> 20} MiB, and the memory cap leaves {max_bytes >> 20} MiB "
                    "for keyframes. Raise max_memory_mb."
                )
            return _read(archive)
    except FileNotFoundError as error:
        raise InvalidData(f"There is no scene file at {path}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InvalidData(f"{path} is not a scene file, or is damaged: {error}") from error


def _write(snapshot: Snapshot, archive: zipfile.ZipFile) -> None:
    entries = []
    for number, keyframe in enumerate(snapshot.keyframes):
        layers = keyframe.layers
        arrays = {"jpeg": keyframe.jpeg, "depth": keyframe.depth, "confirmed": keyframe.confirmed.copy()}
        if keyframe.withheld is not None:
            arrays["withheld"] = keyframe.withheld
        arrays |= {f"layer{index}": layer for index, layer in enumerate(layers.values())}
        for name, array in arrays.items():
            with archive.open(f"{number}/{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
        entries.append(
            {
                "stamp": keyframe.stamp,
                "camera": asdict(keyframe.camera),
                "world_from_camera": keyframe.world_from_camera.tolist(),
                "sharpness": keyframe.sharpness,
                "layers": list(layers),
                "withheld": keyframe.withheld is not None,
            }
        )
    manifest = {"format": FORMAT, "version": VERSION, "world_frame": snapshot.world_frame}
    manifest |= {"up": snapshot.up.tolist(), "keyframes": entries}
    archive.writestr(MANIFEST, json.dumps(manifest, default=lambda number: number.item()))


def _read(archive: zipfile.ZipFile) -> Snapshot:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError(f"its format is {manifest['format']!r}")
    if manifest["version"] > VERSION:
        raise InvalidData(
            f"{archive.filename} has format version {manifest['version']}, and this release reads up to "
            f"{VERSION}. Upgrade find3d_ros."
        )

    def array(number: int, name: str) -> np.ndarray:
        with archive.open(f"{number}/{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    keyframes = []
    for number, entry in enumerate(manifest["keyframes"]):
        jpeg, depth = array(number, "jpeg"), array(number, "depth")
        if depth.dtype != np.uint16 or depth.ndim != 2 or not depth.size or jpeg.dtype != np.uint8:
            raise ValueError(f"keyframe {number} holds arrays of the wrong kind")
        withheld = array(number, "withheld") if entry["withheld"] else None
        if withheld is not None and (withheld.dtype, withheld.shape) != (depth.dtype, depth.shape):
            raise ValueError(f"keyframe {number} withholds readings that it cannot have")
        confirmed = array(number, "confirmed").astype(float).reshape(TILES)
        pose = np.array(entry["world_from_camera"], float).reshape(4, 4)
        layers = {name: array(number, f"layer{index}") for index, name in enumerate(entry["layers"])}
        camera = Camera(**entry["camera"])
        stamp, sharpness = float(entry["stamp"]), float(entry["sharpness"])
        keyframes.append(Keyframe(stamp, camera, pose, jpeg, depth, sharpness, layers, withheld, confirmed))
    return Snapshot(tuple(keyframes), np.array(manifest["up"], float), str(manifest["world_frame"]))
