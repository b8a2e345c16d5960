"""A hand-held walk along a room's furniture, and what it gets to see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from find3d_ros.rendering import Rendering, look_at
from find3d_ros.scene.camera import Camera, transform
from find3d_ros.simulation.item import Element, Item, Placed
from find3d_ros.simulation.room import Room
from find3d_ros.simulation.shapes import bounds

CAMERA = Camera(640, 480, 480.0, 480.0, 319.5, 239.5)
FRAMES = 24
CLEARANCE = 1.3
"""Metres that the camera keeps from the walls."""
NEAR, FAR = 0.7, 2.0
ELEMENT_PIXELS, ITEM_PIXELS = 30, 400
"""A thing that covers fewer pixels does not count as seen."""
SPACING = 0.005
"""Of the laser scan, in metres, as in SceneFun3D."""


@dataclass(frozen=True, eq=False)
class Scan:
    """Exact poses and noiseless pictures."""

    room: Room
    poses: list[np.ndarray]
    views: list[Rendering]

    def close_views(self, owner: Placed, element: Element) -> int:
        """In how many frames the element is seen from `NEAR` to `FAR` metres."""
        distances = np.linalg.norm(np.array(self.poses)[:, :3, 3] - owner.centre_of(element), axis=1)
        return int(
            ((self.pixels(element) >= ELEMENT_PIXELS) & (distances >= NEAR) & (distances <= FAR)).sum()
        )

    def shows(self, part: Item | Element) -> bool:
        """Whether it is seen in at least two frames."""
        least = ITEM_PIXELS if isinstance(part, Item) else ELEMENT_PIXELS
        return bool((self.pixels(part) >= least).sum() >= 2)

    def pixels(self, part: Item | Element) -> np.ndarray:
        """How many pixels it covers in each frame."""
        return self._coverage[:, self.room.owns(part)].sum(axis=1)

    def laser_scan(self) -> tuple[np.ndarray, np.ndarray]:
        """(N, 3) exact points, one per 5 mm cell of every surface that was seen, and their mesh indices."""
        rays = CAMERA.rays(np.stack(np.meshgrid(np.arange(CAMERA.width), np.arange(CAMERA.height)), axis=-1))
        points = np.concatenate(
            [
                transform(pose, rays * view.depth[..., None]).astype(np.float32).reshape(-1, 3)
                for pose, view in zip(self.poses, self.views, strict=True)
            ]
        )
        # Walls and floor lie at round numbers; the offset keeps them off the boundaries between cells.
        cells = np.floor(points / SPACING + 0.437).astype(np.int32) + 1
        _, first = np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1), return_index=True)
        return points[first], np.concatenate([view.mesh.ravel() for view in self.views])[first]

    @cached_property
    def _coverage(self) -> np.ndarray:
        return np.array(
            [np.bincount(view.mesh.ravel(), minlength=len(self.room.meshes)) for view in self.views]
        )


def scan(rng: Generator, room: Room) -> Scan:
    poses = _walk(rng, room)
    return Scan(room, poses, [room.renderer.render(CAMERA, pose) for pose in poses])


def _walk(rng: Generator, room: Room) -> list[np.ndarray]:
    """From left to right, nodding up and down, and slower in front of what can be operated."""
    stops = [each for each in room.placed if each.on is None and each.world_from_item[2, 3] == 0]
    dwell = np.array(
        [each.item.size[0] + 0.35 if each.item.controls else 0.4 * each.item.size[0] for each in stops]
    )
    ends, (low, high) = np.cumsum(dwell), bounds(room.shell)
    poses = []
    for step, time in enumerate((np.arange(FRAMES) + 0.5) / FRAMES * ends[-1]):
        index = int(np.searchsorted(ends, time))
        item, world_from_item = stops[index].item, stops[index].world_from_item
        x, front = (0.5 - (ends[index] - time) / dwell[index]) * item.size[0], item.bounds[0, 1]
        height = np.clip(item.bounds[:, 2].mean(), 0.6, 1.15) + (0.28 if step % 2 else -0.05)
        eye = (x + rng.uniform(-0.3, 0.3), front - rng.uniform(1.15, 1.45), rng.uniform(1.15, 1.4))
        eye, target = transform(world_from_item, np.array([eye, (x, front, height)]))
        eye[:2] = eye[:2].clip(np.add(low[:2], (CLEARANCE, 0.4)), high[:2] - CLEARANCE)
        poses.append(look_at(eye, target, up=(*rng.normal(0, 0.03, 2), 1)))
    return poses
