"""What is built into a wall or hangs on it."""

import numpy as np
from numpy.random import Generator

from find3d_ros.rendering import Material, Mesh
from find3d_ros.simulation import hardware
from find3d_ros.simulation.item import Control, Element, Item
from find3d_ros.simulation.materials import COLOURS, DARK, IRON, OAK, STEEL, WHITE, landscape, paint, wood
from find3d_ros.simulation.shapes import Span, around, box, disc, lathe, moved, panel, pose, tube
from find3d_ros.tasks.task import Affordance

PLATE = 0.086
"""Edge of a switch's or a socket's plate."""
SEAM = Material((0.45, 0.45, 0.44))


def door(rng: Generator, colour: str, handle_side: float, metal: Material = STEEL) -> Item:
    """A panelled room door. Its handle is on the right if `handle_side` is 1, and on the left if -1."""
    leaf = wood(rng, COLOURS[colour], upright=True) if colour == "brown" else paint(rng, COLOURS[colour])
    x, z, lock = (-0.41, 0.41), (0.008, 2.0), 0.345 * handle_side
    body = [panel((-0.42, 0.42), -0.002, (0, 2.01), DARK), box(x, (-0.012, -0.003), z, leaf)]
    body += [box(span, (-0.026, -0.003), z, leaf, 0.004) for span in ((-0.41, -0.28), (0.28, 0.41))]
    rails = ((0.008, 0.22), (0.84, 1.0), (1.86, 2.0))
    body += [box((-0.28, 0.28), (-0.026, -0.003), span, leaf, 0.004) for span in rails]
    body += [
        box((-0.245, 0.245), (-0.022, 0), span, leaf, 0.008) for span in ((0.255, 0.805), (1.035, 1.825))
    ]
    body += [box(span, (-0.036, 0), (0, 2.005), WHITE, 0.005) for span in ((-0.49, -0.415), (0.415, 0.49))]
    body.append(box((-0.49, 0.49), (-0.036, 0), (2.005, 2.08), WHITE, 0.005))
    body.append(disc(0.025, 0.007, metal).moved(pose(lock, -0.026, 0.95, tilt=90)))
    body.append(box(around(lock, 0.006), (-0.034, -0.03), around(0.95, 0.02), DARK))
    handle = hardware.mounted(hardware.lever(-handle_side, metal), lock, -0.026, 1.04)
    return Item("door", body, [Control("door", [handle], Affordance.HOOK_TURN, "rot", x, z)], colour)


def window(rng: Generator) -> Item:
    x, z = (-0.4, 0.4), (0.9, 1.95)
    view = Material((1, 1, 1), landscape(rng, (0.55, 0.74, 0.96), (0.36, 0.52, 0.3)), gloss=0.5, glow=0.45)
    body = [panel(x, -0.01, z, view), box((-0.5, 0.5), (-0.11, 0), (0.825, 0.85), WHITE)]
    body += _frame((-0.45, 0.45), (0.85, 2.0), 0.047, 0.03, WHITE) + _frame(x, z, 0.065, 0.045, WHITE)
    side = float(rng.choice([-1, 1]))
    handle = hardware.mounted(hardware.lever(1, STEEL), 0.368 * side, -0.045, 1.3, upright=True)
    return Item("window", body, [Control("window", [handle], Affordance.HOOK_TURN, "rot", x, z)])


def light_switch(height: float = 1.1) -> Item:
    x, z = around(0, PLATE), around(height, PLATE)
    rocker = box(around(0, 0.034), (-0.009, 0.004), around(0, 0.052), WHITE, 0.003)
    meshes = [
        box(x, (-0.009, 0), z, WHITE, 0.004),
        panel(around(0, 0.038), -0.0093, around(height, 0.056), SEAM),
        rocker.moved(pose(0, -0.007, height, tilt=-10)),
        *(disc(0.003, 0.01, STEEL).moved(pose(across, 0, height, tilt=90)) for across in (-0.031, 0.031)),
    ]
    control = Control("light switch", [Element("switch", meshes)], Affordance.TIP_PUSH, "trans", x, z)
    return Item("light switch", [], [control])


def sockets(count: int, height: float) -> Item:
    """Two-pin sockets, side by side."""
    controls = []
    for centre in (np.arange(count) - (count - 1) / 2) * (PLATE + 0.004):
        x, z = around(centre, PLATE), around(height, PLATE)
        well = lathe(
            [(0, 0.0095), *[(0.02, 0.0095)] * 2, (0.022, 0.015), (0.025, 0.015), (0.028, 0.009)], WHITE
        )
        pins = [disc(0.0036, 0.0105, DARK).moved(pose(across)) for across in (-0.0095, 0.0095)]
        earths = [box(around(0, 0.005), around(up, 0.006), (0, 0.014), SEAM) for up in (-0.019, 0.019)]
        face = moved(
            [well, disc(0.0205, 0.0098, Material((0.8, 0.8, 0.79))), *pins, *earths],
            pose(centre, 0, height, tilt=90),
        )
        element = Element("socket", [box(x, (-0.009, 0), z, WHITE, 0.004), *face])
        controls.append(Control("socket", [element], Affordance.PLUG_IN, "trans", x, z))
    return Item("socket", [], controls)


def picture(rng: Generator) -> Item:
    x, z = around(0, 0.52), (0, 0.4)
    art = Material((1, 1, 1), landscape(rng, (0.85, 0.55, 0.42), (0.13, 0.27, 0.36)))
    mount = [panel(x, -0.008, z, WHITE), panel(around(0, 0.4), -0.01, (0.06, 0.34), art)]
    return Item("picture", mount + _frame(x, z, 0.02, 0.025, IRON if rng.random() < 0.5 else wood(rng, OAK)))


def clock(rng: Generator) -> Item:
    def spoke(turns: float, start: float, end: float, radius: float) -> Mesh:
        direction = np.array([np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns), 0])
        return tube(np.outer([start, end], direction) + np.array([0, 0, 0.022]), radius, DARK)

    time = rng.random()
    rim = lathe([(0.135, 0.02), (0.137, 0.036), (0.148, 0.036), (0.15, 0)], IRON, 40)
    marks = [spoke(hour / 12, 0.1, 0.125, 0.003) for hour in range(12)]
    hands = [spoke(time, -0.015, 0.07, 0.0045), spoke(12 * time, -0.02, 0.108, 0.003)]
    return Item("clock", moved([disc(0.14, 0.02, WHITE), rim, *marks, *hands], pose(z=0.15, tilt=90)))


def _frame(x: Span, z: Span, width: float, depth: float, material: Material) -> list[Mesh]:
    stiles = [box((a, a + width), (-depth, 0), z, material) for a in (x[0], x[1] - width)]
    between = (x[0] + width, x[1] - width)
    return stiles + [box(between, (-depth, 0), (a, a + width), material) for a in (z[0], z[1] - width)]
