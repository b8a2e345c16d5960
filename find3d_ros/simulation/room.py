"""A furnished room: x and y run from 0 to its size, and z up from its floor."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from find3d_ros.rendering import Light, Mesh, Renderer
from find3d_ros.simulation.item import Element, Item, Placed
from find3d_ros.simulation.materials import WHITE, Color, floorboards, paint
from find3d_ros.simulation.shapes import box, moved, pose

HEIGHT = 2.5
LIGHTS = (
    Light((0.35, -0.7, 0.75), (0.5, 0.47, 0.42)),
    Light((-0.9, -0.2, 0.7), (0.36, 0.35, 0.34)),
    Light((0.9, 0.15, 0.6), (0.15, 0.15, 0.15)),
)


@dataclass(frozen=True, eq=False)
class Room:
    shell: list[Mesh]
    placed: list[Placed]

    @cached_property
    def renderer(self) -> Renderer:
        furniture = [mesh for each in self.placed for mesh in moved(each.item.meshes, each.world_from_item)]
        return Renderer(furniture + self.shell, LIGHTS, ambient=0.5)

    @cached_property
    def meshes(self) -> list[Mesh]:
        """In the order of the renderer's mesh indices, each in its item's own frame."""
        return [mesh for each in self.placed for mesh in each.item.meshes] + self.shell

    def owns(self, part: Item | Element) -> np.ndarray:
        """For each of the renderer's mesh indices, whether that mesh belongs to `part`."""
        own = set(part.meshes)
        return np.array([mesh in own for mesh in self.meshes])


def shell(rng: Generator, width: float, depth: float, walls: Color, floor: Color) -> list[Mesh]:
    """Floor, ceiling, walls and skirting boards."""
    plaster, x, y = paint(rng, walls, gloss=0), (-0.1, width + 0.1), (-0.1, depth + 0.1)
    meshes = [box(x, y, (-0.1, 0), floorboards(rng, floor)), box(x, y, (HEIGHT, HEIGHT + 0.1), WHITE)]
    for outer, inner, z, material in (
        (-0.1, 0.0, (-0.1, HEIGHT + 0.1), plaster),
        (-0.1, 0.001, (0, 0.08), WHITE),
    ):
        meshes += [box(span, y, z, material) for span in ((outer, inner), (width - inner, width - outer))]
        meshes += [box(x, span, z, material) for span in ((outer, inner), (depth - inner, depth - outer))]
    return [replace(mesh, casts_shadow=False) for mesh in meshes]


def on_top(item: Item, support: Placed, x: float = 0.0) -> Placed:
    """`item` standing on `support`, `x` to the right of its middle."""
    low, high = support.item.bounds
    y = (low[1] + high[1]) / 2 - item.bounds[:, 1].mean()
    return Placed(item, support.world_from_item @ pose(x, y, high[2]), support)
