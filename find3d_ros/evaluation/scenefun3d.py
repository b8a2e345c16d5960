"""SceneFun3D as it lies on disk: a folder per visit, with a laser scan, tasks, and a folder per video."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.evaluation.sample import Query, Sample, Truth, no_vertices
from find3d_ros.evaluation.scenefun3d_video import read_video
from find3d_ros.scene.frame import Frame


def visits(
    root: Path, names: Sequence[str] = (), resolution: str = "hires", rate: float = 2.0
) -> list[Sample]:
    """The named visits, or all. `resolution` is hires or lowres, and `rate` caps the frames a second."""
    if not rate > 0:
        raise InvalidRequest(f"The frame rate is {rate}; use a positive number.")
    found = sorted(path.parent.name for path in root.glob("*/*_descriptions.json"))
    if not found:
        raise InvalidData(f"{root} holds no SceneFun3D visit: a folder ID with ID_descriptions.json in it.")
    if missing := sorted(set(names) - set(found)):
        raise InvalidRequest(f"{root} has no visit {', '.join(missing)} with descriptions.")
    return [
        Sample(name, f"{name}-{resolution}-{rate:g}hz", partial(_read, root / name, resolution, rate))
        for name in dict.fromkeys(names or found)
    ]


def _read(visit: Path, resolution: str, rate: float) -> tuple[Truth, Iterator[Frame]]:
    trajectories = sorted(visit.glob(f"*/{resolution}_poses.traj"))
    if not trajectories:
        raise InvalidData(f"{visit} has no video with a {resolution}_poses.traj. Try the other --resolution.")
    return _truth(visit), (
        frame for path in trajectories for frame in read_video(path.parent, resolution, rate)
    )


def _truth(visit: Path) -> Truth:
    points = _laser_scan(_asset(visit, "laser_scan.ply"))
    keep = np.load(_asset(visit, "crop_mask.npy"))
    if keep.shape != (len(points),):
        raise InvalidData(f"{visit}: the crop mask has {keep.size} flags for {len(points)} scan vertices.")
    try:
        annotations = {entry["annot_id"]: entry for entry in _entries(visit, "annotations")}
        motions = {entry["annot_id"]: entry["motion_type"] for entry in _entries(visit, "motions")}
        indices = {key: np.unique(np.array(entry["indices"], np.int64)) for key, entry in annotations.items()}
        queries = []
        for entry in _entries(visit, "descriptions"):
            keys = [key for key in entry["annot_id"] if len(indices[key])] if annotations else []
            instances = tuple(indices[key] for key in keys) or None
            label, motion = (annotations[keys[0]]["label"], motions.get(keys[0])) if keys else (None, None)
            queries.append(Query(entry["desc_id"], entry["description"], instances, (), label, motion))
        excluded = [indices[key] for key, entry in annotations.items() if entry["label"] == "exclude"]
    except KeyError as error:
        raise InvalidData(f"{visit}: its JSON files lack the field or annotation {error}.") from error
    if any(len(each) and not 0 <= each[0] <= each[-1] < len(points) for each in indices.values()):
        raise InvalidData(f"{visit}: an annotation lies outside the scan's {len(points)} vertices.")
    return Truth(
        points, tuple(queries), np.flatnonzero(keep == 0), np.concatenate([no_vertices(), *excluded])
    )


def _laser_scan(path: Path) -> np.ndarray:
    try:
        with path.open("rb") as file:
            return np.asarray(trimesh.exchange.ply.load_ply(file)["vertices"], np.float32)
    except (ValueError, KeyError, IndexError) as error:
        raise InvalidData(f"{path} is not a PLY point cloud, or is damaged.") from error


def _entries(visit: Path, name: str) -> list[dict[str, Any]]:
    """The test split has neither annotations nor motions."""
    path = _asset(visit, f"{name}.json")
    try:
        return json.loads(path.read_bytes())[name] if path.exists() else []
    except ValueError as error:
        raise InvalidData(f"{path} is not JSON: {error}.") from error


def _asset(visit: Path, name: str) -> Path:
    return visit / f"{visit.name}_{name}"
