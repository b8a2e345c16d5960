"""Things in a room, with their labels.

An item's own frame has x to the right as seen facing it, y away from the viewer and z up. Furniture has
its back at y = 0; things that stand on furniture are centred on the origin.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from find3d_ros.rendering import Mesh
from find3d_ros.scene.camera import transform
from find3d_ros.simulation.shapes import Span, bounds
from find3d_ros.tasks.task import Affordance

Motion = Literal["trans", "rot"]
"""SceneFun3D's motion types: a drawer slides and a door swings."""
CABINET_NAMES = ("cabinet", "chest of drawers", "dresser", "nightstand", "sideboard", "wardrobe")
"""People call any of these a cabinet, so the name alone never tells them apart."""


@dataclass(frozen=True, eq=False)
class Element:
    """What a hand touches."""

    label: str
    meshes: list[Mesh]


@dataclass(frozen=True, eq=False)
class Control:
    """What one task operates: a drawer with its two knobs, a door with its handle, a socket."""

    kind: str
    elements: list[Element]
    affordance: Affordance
    motion: Motion
    x: Span
    """Its extent across the item's front."""
    z: Span


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    body: list[Mesh]
    """Everything but the elements."""
    controls: list[Control] = field(default_factory=list)
    colour: str | None = None

    @property
    def is_cabinet(self) -> bool:
        return self.name in CABINET_NAMES

    @property
    def elements(self) -> list[Element]:
        return [element for control in self.controls for element in control.elements]

    @property
    def meshes(self) -> list[Mesh]:
        return self.body + [mesh for element in self.elements for mesh in element.meshes]

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3) in its own frame."""
        return bounds(self.meshes)

    @property
    def size(self) -> np.ndarray:
        return self.bounds[1] - self.bounds[0]


@dataclass(frozen=True, eq=False)
class Placed:
    item: Item
    world_from_item: np.ndarray
    on: "Placed | None" = None
    """The furniture that it stands on."""

    @property
    def approach(self) -> np.ndarray:
        """(3,) unit vector into its front."""
        return self.world_from_item[:3, 1]

    def bounds_in(self, other: "Placed") -> np.ndarray:
        """(2, 3) lowest and highest corner in the frame of `other`."""
        corners = np.stack(np.meshgrid(*self.item.bounds.T), axis=-1).reshape(-1, 3)
        points = transform(np.linalg.inv(other.world_from_item) @ self.world_from_item, corners)
        return np.stack([points.min(axis=0), points.max(axis=0)])

    def centre_of(self, element: Element) -> np.ndarray:
        """(3,) centre of the element's bounding box, in the world."""
        return transform(self.world_from_item, bounds(element.meshes).mean(axis=0))
