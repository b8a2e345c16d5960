"""Objects from files: point clouds and meshes."""

import io
from pathlib import Path

import numpy as np
import trimesh

from find3d_ros.errors import InvalidData
from find3d_ros.parts.shape import Shape
from find3d_ros.rendering import from_trimesh
from find3d_ros.results import Cloud

SUFFIXES = (".ply", ".pcd", ".npy", ".obj", ".glb", ".stl")
MAX_BYTES = 2**29


def as_shape(source: Shape | Cloud | str | Path) -> Shape:
    if isinstance(source, Cloud):
        return Shape.from_arrays(source.points, source.colors)
    return source if isinstance(source, Shape) else read_shape(source)


def read_shape(path: str | Path) -> Shape:
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InvalidData(f"{path} is no object file; use one of: {', '.join(SUFFIXES)}.")
    if path.stat().st_size > MAX_BYTES:
        raise InvalidData(f"{path} is larger than {MAX_BYTES >> 20} MiB; thin or simplify the object.")
    try:
        return {".npy": _read_npy, ".pcd": _read_pcd}.get(suffix, _read_geometry)(path)
    except InvalidData as error:
        raise InvalidData(f"{path}: {error}") from error
    except Exception as error:  # The parsers raise whatever a damaged file runs them into.
        cause = " ".join(str(error).splitlines()[:3])
        raise InvalidData(f"{path} cannot be read as {suffix[1:].upper()}: {cause}") from error


def _read_npy(path: Path) -> Shape:
    """Columns are x y z, then r g b or a normal, or both in either order."""
    table = np.load(path, mmap_mode="r", allow_pickle=False)
    if table.ndim not in (2, 3) or table.shape[-1] not in (3, 6, 9):
        raise InvalidData(
            f"The array must be N×3, N×6 or N×9 (position, colour, normal), but is {table.shape}."
        )
    points, *blocks = np.hsplit(table.reshape(-1, table.shape[-1]), table.shape[-1] // 3)
    if blocks and _are_normals(blocks[0]):
        return Shape.from_arrays(points, blocks[1] if blocks[1:] else None, blocks[0])
    return Shape.from_arrays(points, *blocks)


def _are_normals(block: np.ndarray) -> bool:
    """Pure red is a unit vector too, but no colour is negative."""
    return bool((block < 0).any() and np.isclose(np.nanmedian(np.linalg.norm(block, axis=1)), 1, atol=0.01))


def _read_pcd(path: Path) -> Shape:
    from pypcd4 import PointCloud

    content = path.read_bytes()
    if b"\nDATA " not in content:
        raise InvalidData("It has no PCD header, which ends with a DATA line.")
    if b"\nDATA ascii" in content:  # Exporters pad their rows; pypcd4 takes single spaces only.
        content = b"\n".join(b" ".join(line.split()) for line in content.splitlines())
    cloud = PointCloud.from_fileobj(io.BufferedReader(io.BytesIO(content)))
    table = np.atleast_1d(cloud.pc_data)
    _check_count(cloud.metadata.points, len(table))
    if not set("xyz") <= set(cloud.fields):
        raise InvalidData(f"The fields x, y and z are needed, but it has: {', '.join(cloud.fields)}.")
    packed = next((table[name] for name in ("rgb", "rgba") if name in cloud.fields), None)
    colors = _columns(table, "r", "g", "b") if packed is None else _unpack(packed)
    points = np.column_stack([table[axis] for axis in "xyz"])
    return Shape.from_arrays(points, colors, _columns(table, "normal_x", "normal_y", "normal_z"))


def _unpack(packed: np.ndarray) -> np.ndarray:
    """PCL keeps 0xAARRGGBB in four bytes, which it may declare as a float."""
    return np.ascontiguousarray(packed).view(np.uint8).reshape(len(packed), 4)[:, 2::-1]


def _read_geometry(path: Path) -> Shape:
    scene = trimesh.load_scene(path, process=False)
    if meshes := from_trimesh(scene):
        return Shape.from_meshes(meshes)
    clouds = [part for part in scene.dump() if isinstance(part, trimesh.PointCloud)]
    if not clouds:
        raise InvalidData("It holds neither points nor faces.")
    points = np.concatenate([cloud.vertices for cloud in clouds])
    if ply := clouds[0].metadata.get("_ply_raw"):  # trimesh keeps a cloud's normals only here.
        table = ply["vertex"]["data"]
        _check_count(ply["vertex"]["length"], len(points))
        colors = _columns(table, "red", "green", "blue")
        return Shape.from_arrays(points, colors, _columns(table, "nx", "ny", "nz"))
    colored = all(len(cloud.colors) == len(cloud.vertices) for cloud in clouds)
    return Shape.from_arrays(points, np.concatenate([c.colors[:, :3] for c in clouds]) if colored else None)


def _check_count(announced: int, found: int) -> None:
    if announced != found:
        raise InvalidData(f"The header announces {announced} points, but {found} follow.")


def _columns(table: np.ndarray | dict[str, np.ndarray], *names: str) -> np.ndarray | None:
    present = table.keys() if isinstance(table, dict) else table.dtype.names or ()
    return np.column_stack([table[name] for name in names]) if set(names) <= set(present) else None
