"""Point clouds as PLY files, which MeshLab, CloudCompare and Open3D open."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from find3d_ros.output.palette import colour_of
from find3d_ros.results import Cloud, Segment


def write_ply(path: Path, cloud: Cloud, labels: np.ndarray | None = None) -> None:
    """Write positions, colours and, if given, an (N,) integer `label` per point."""
    import trimesh

    mesh = trimesh.Trimesh(cloud.points, vertex_colors=cloud.colors, process=False)
    if labels is not None:
        mesh.vertex_attributes["label"] = labels.astype(np.int32)
    path.write_bytes(trimesh.exchange.ply.export_ply(mesh))


def write_segments(path: Path, segments: Sequence[Segment], background: Cloud) -> None:
    """The background with label 0, and each segment in its own colour with its number from 1."""
    clouds = [background, *(segment.cloud for segment in segments)]
    sizes = [len(cloud) for cloud in clouds]
    colors = np.repeat([colour_of(index - 1) for index in range(len(clouds))], sizes, axis=0).astype(np.uint8)
    colors[: len(background)] = background.colors
    points = np.concatenate([cloud.points for cloud in clouds])
    write_ply(path, Cloud(points, colors), np.repeat(np.arange(len(clouds)), sizes))
