"""Many meshes as the few flat arrays that the compiled shader reads."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from find3d_ros.rendering.mesh import Mesh
from find3d_ros.scene.camera import unit

GAMMA = 2.2
LEVELS = 8
"""Each texture is kept at this many sizes, each half the last, so that distant ones do not shimmer."""


class Packed(NamedTuple):
    vertices: np.ndarray
    """(V, 3)."""
    attributes: np.ndarray
    """(V, 8): normal (zero for flat shading), linear colour, texture coordinates."""
    faces: np.ndarray
    """(F, 3)."""
    face_normals: np.ndarray
    """(F, 3)."""
    face_mesh: np.ndarray
    """(F,) index of the mesh that each face came from."""
    uv_density: np.ndarray
    """(F,) texture repeats per unit of length."""
    materials: np.ndarray
    """(M, 4) per mesh: gloss, metal, glow, texture index or -1."""
    levels: np.ndarray
    """(T, LEVELS, 3) per texture and size: first texel, width, height."""
    texels: np.ndarray
    """(N, 3) linear colours."""


def pack(meshes: Sequence[Mesh]) -> Packed:
    textures = {id(m.material.texture): m.material.texture for m in meshes if m.material.texture is not None}
    slots = {key: slot for slot, key in enumerate(textures)}
    materials = [
        (m.gloss, m.metal, m.glow, slots.get(id(m.texture), -1)) for m in (mesh.material for mesh in meshes)
    ]
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)])
    vertices = np.concatenate([mesh.vertices for mesh in meshes]).astype(np.float64)
    attributes = np.concatenate([_attributes(mesh) for mesh in meshes])

    sides, uv_sides = np.diff(vertices[faces], axis=1), np.diff(attributes[faces, 6:], axis=1)
    crosses = np.cross(sides[:, 0], sides[:, 1])
    density = np.sqrt(np.abs(np.linalg.det(uv_sides)) / np.maximum(np.linalg.norm(crosses, axis=1), 1e-18))
    face_mesh = np.repeat(np.arange(len(meshes), dtype=np.int32), [len(mesh.faces) for mesh in meshes])
    return Packed(
        vertices,
        attributes,
        faces.astype(np.int32),
        unit(crosses),
        face_mesh,
        density,
        np.array(materials, np.float64),
        *_pyramids(list(textures.values())),
    )


def _attributes(mesh: Mesh) -> np.ndarray:
    attributes = np.zeros((len(mesh.vertices), 8))
    attributes[:, :3] = 0 if mesh.normals is None else mesh.normals
    attributes[:, 3:6] = (
        np.multiply(mesh.material.color, 1 if mesh.colors is None else mesh.colors / 255) ** GAMMA
    )
    attributes[:, 6:] = 0 if mesh.uv is None else mesh.uv
    return attributes


def _pyramids(textures: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    linear = np.linspace(0, 1, 256, dtype=np.float32) ** GAMMA
    levels, texels, start = np.zeros((len(textures), LEVELS, 3), np.int64), [np.zeros((0, 3), np.float32)], 0
    for slot, texture in enumerate(textures):
        image = linear[texture[::-1]]
        for level in range(LEVELS):
            height, width = image.shape[:2]
            levels[slot, level] = start, width, height
            texels.append(image.reshape(-1, 3))
            start += width * height
            image = cv2.resize(image, (-(-width // 2), -(-height // 2)), interpolation=cv2.INTER_AREA)
    return levels, np.concatenate(texels)
