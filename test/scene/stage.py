"""A chest of drawers with a mug on it, rendered in any state, through a noisy depth camera."""

from dataclasses import replace
from functools import cache

import numpy as np

from find3d_ros.rendering import Renderer, look_at
from find3d_ros.scene.camera import Camera
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.scene import Scene
from find3d_ros.simulation import hardware, props
from find3d_ros.simulation.cabinets import Row, Style, cabinet
from find3d_ros.simulation.materials import IRON, WHITE
from find3d_ros.simulation.room import shell
from find3d_ros.simulation.shapes import bounds, box, moved, pose

CAMERA = Camera(320, 240, 260.0, 260.0, 159.5, 119.5)
BACK = 3.0
"""The chest stands against the wall y = 3, at x = 2, and faces -y."""
FACE, TOP = BACK - 0.44, 0.785
AHEAD, LEFT, RIGHT, ABOVE = (2.0, 1.3, 1.0), (1.3, 1.5, 1.1), (2.6, 1.5, 1.2), (2.0, 1.7, 1.6)

_rng = np.random.default_rng(3)
CHEST = cabinet(
    _rng, "cabinet", 0.9, 0.44, [Row("drawer", 1, 0.21)] * 3, Style("brown", hardware.bar(0.2, IRON))
)
MUG = props.mug(_rng, "red")
SHELL = shell(_rng, 4.0, BACK, (0.84, 0.85, 0.82), (0.76, 0.65, 0.52))


def handle(row, pulled=0.0):
    """The centre of a drawer's handle, counting from the top."""
    return bounds(CHEST.controls[row].elements[0].meshes).mean(axis=0) + np.array([2, BACK - pulled, 0])


def mug_at(x):
    return np.array([x, BACK - 0.25, TOP + 0.05])


@cache
def view(eye=AHEAD, pulled=0.0, mug=1.8, person=None, camera=CAMERA):
    """`pulled` is how far the top drawer is out, and `person` the (x, y) at which someone stands."""
    control, front = CHEST.controls[0], CHEST.body[-3]
    drawer = [front, *control.elements[0].meshes]
    meshes = [mesh for mesh in CHEST.meshes if mesh not in drawer]
    drawer.append(box(control.x, (-0.42, -0.1), (control.z[0], control.z[1] - 0.03), WHITE))
    meshes = moved(meshes + moved(drawer, pose(y=-pulled)), pose(2, BACK)) + SHELL
    if mug is not None:
        meshes += moved(MUG.meshes, pose(mug, BACK - 0.25, TOP))
    if person is not None:
        x, y = person
        meshes.append(box((x - 0.2, x + 0.2), (y - 0.1, y + 0.1), (0, 1.7), WHITE, 0.05))
    world_from_camera = look_at(eye, (2, FACE, 0.6))
    image = Renderer(meshes).render(camera, world_from_camera)
    return Frame(0.0, image.color, image.depth, camera, camera, world_from_camera)


def look(stamp, eye=AHEAD, **state):
    frame = view(eye, **state)
    noise = np.random.default_rng(round(1000 * stamp)).standard_normal(frame.depth.shape, np.float32)
    return replace(frame, stamp=float(stamp), depth=frame.depth + 0.002 * frame.depth**2 * noise)


def scanned(config=None, **state):
    """A scene from three views, at 0, 1 and 2 s."""
    scene = Scene(config)
    for stamp, eye in enumerate((LEFT, RIGHT, AHEAD)):
        assert scene.add(look(stamp, eye, **state))
    return scene


def points_near(scene, centre, half=(0.12, 0.02, 0.02)):
    """How many of the cloud's points lie in a box, by default of a handle's size."""
    return int((np.abs(scene.cloud().points - centre) < half).all(axis=1).sum())


def flat(metres=2.0, x=0.0, stamp=0.0, color=None, camera=CAMERA):
    """A frame of a wall across z, seen from (x, 0, 0)."""
    size = camera.height, camera.width
    color = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8) if color is None else color
    return Frame(stamp, color, np.full(size, metres, np.float32), camera, camera, pose(x))
