"""Things that stand on furniture, by which tasks tell one cabinet from another."""

import numpy as np
from numpy.random import Generator

from find3d_ros.rendering import Material, Mesh
from find3d_ros.scene.camera import unit
from find3d_ros.simulation.chance import pick
from find3d_ros.simulation.item import Item
from find3d_ros.simulation.materials import BRASS, COLOURS, DARK, IRON, STEEL, WHITE, landscape
from find3d_ros.simulation.shapes import around, box, disc, lathe, moved, panel, pose, rounded, sheet, tube

SHADE = Material((0.9, 0.84, 0.72), gloss=0, glow=0.15)


def tv(rng: Generator, width: float = 0.68) -> Item:
    x, z = around(0, width), (0.06, 0.06 + 0.58 * width)
    screen = panel(around(0, width - 0.024), -0.016, (z[0] + 0.018, z[1] - 0.012), _screen(rng))
    stand = [
        box((-0.14, 0.14), (-0.085, 0.085), (0, 0.012), IRON, 0.005),
        box((-0.035, 0.035), (0, 0.03), (0, 0.15), IRON),
    ]
    return Item("TV", [box(x, (-0.015, 0.02), z, IRON, 0.004), screen, *stand])


def laptop(rng: Generator) -> Item:
    case = Material((0.72, 0.73, 0.75), gloss=0.4, metal=True)
    keys = [
        box(around(0.0215 * column, 0.018), around(0.02 * row, 0.016), (0.01, 0.0155), IRON, 0.001)
        for column in range(-6, 7)
        for row in range(5)
    ]
    pad = box((-0.05, 0.05), (-0.095, -0.025), (0.01, 0.0145), Material((0.55, 0.56, 0.58)))
    lid = [
        box((-0.16, 0.16), (0, 0.006), (0, 0.21), IRON),
        panel((-0.15, 0.15), -0.001, (0.015, 0.2), _screen(rng)),
    ]
    base = box((-0.16, 0.16), (-0.11, 0.11), (0, 0.014), case, 0.005)
    return Item("laptop", [base, pad, *keys, *moved(lid, pose(0, 0.105, 0.012, tilt=-14))])


def lamp(rng: Generator) -> Item:
    foot = rounded([(0.04, 0), (0.085, 0.05), (0.07, 0.15), (0.015, 0.19), (0.015, 0.21)])
    shade = lathe([(0.135, 0.24), (0.085, 0.42)], SHADE, 40)
    return Item("lamp", [lathe(foot, _glaze(rng)), disc(0.008, 0.3, BRASS), shade])


def mug(rng: Generator, colour: str | None = None) -> Item:
    """Its handle points along x, and is the last of its meshes."""
    glaze = _glaze(rng, colour)
    outside = lathe(
        [(0, 0), (0.036, 0), (0.042, 0.003), (0.044, 0.012), (0.045, 0.1), (0.044, 0.103)], glaze, 48
    )
    inside = lathe([(0.044, 0.103), (0.042, 0.104), (0.04, 0.101), (0.039, 0.01)], WHITE, 48)
    coffee = disc(0.04, 0.075, Material((0.22, 0.12, 0.06), gloss=0.8))
    loop = rounded(
        [(0.042, 0, 0.082), (0.08, 0, 0.094), (0.088, 0, 0.05), (0.066, 0, 0.024), (0.042, 0, 0.022)]
    )
    return Item("mug", [outside, inside, coffee, tube(loop, 0.0065, glaze)])


def vase(rng: Generator) -> Item:
    """With flowers."""
    profile = rounded([(0.03, 0), (0.075, 0.07), (0.05, 0.15), (0.018, 0.19), (0.032, 0.23)])
    meshes, petals = [lathe(profile, _glaze(rng))], _glaze(rng, pick(rng, ["red", "yellow"]))
    tulip = lathe(rounded([(0, 0), (0.024, 0.004), (0.022, 0.035), (0.01, 0.052)], 2), petals, 10)
    for yaw in np.arange(7) * 137.5:
        reach, height = rng.uniform(0.03, 0.1), rng.uniform(0.33, 0.42)
        stem = tube(rounded([(0, 0, 0.15), (0.01, 0, 0.3), (reach, 0, height)], 2), 0.0025, _leaf_green(rng))
        meshes += moved([stem, tulip.moved(pose(reach, 0, height)), _leaf(rng, 0.2, 0.14)], pose(yaw=yaw))
    return Item("vase", meshes)


def plant(rng: Generator, size: float = 1.0) -> Item:
    clay = Material((0.72, 0.42, 0.29)) if rng.random() < 0.5 else WHITE
    pot = lathe(
        [(0.05, 0), (0.068, 0.105), *[(0.074, 0.105)] * 2, *[(0.076, 0.13)] * 2, (0.066, 0.13), (0.06, 0.1)],
        clay,
    )
    leaves = [_leaf(rng, 0.11, rng.uniform(0.16, 0.33)).moved(pose(yaw=137.5 * turn)) for turn in range(34)]
    soil = disc(0.065, 0.015, DARK).moved(pose(z=0.1))
    return Item("potted plant", moved([pot, soil, *leaves], np.diag([size, size, size, 1])))


def books(rng: Generator) -> Item:
    meshes, left = [], -0.11
    while left < 0.1:
        thickness, height = rng.uniform(0.022, 0.04), rng.uniform(0.18, 0.25)
        x, inner = (left, left + thickness), (left + 0.003, left + thickness - 0.003)
        meshes += [
            box(x, (-0.075, 0.075), (0, height), Material(COLOURS[pick(rng, list(COLOURS))]), 0.003),
            box(inner, (-0.07, 0.076), (0.003, height + 0.0005), Material((0.93, 0.9, 0.8)), 0.001),
            *(panel(inner, -0.0755, around(share * height, 0.004), BRASS) for share in (0.12, 0.88)),
        ]
        for letter in np.arange(0.4, 0.75, 0.04)[rng.random(9) < 0.8]:
            meshes.append(panel(around(sum(x) / 2, 0.009), -0.0755, around(letter * height, 0.005), WHITE))
        left += thickness + 0.001
    return Item("books", meshes)


def bottle(rng: Generator) -> Item:
    glass = Material((0.1, rng.uniform(0.2, 0.32), 0.12), gloss=1)
    profile = [
        (0.038, 0),
        (0.038, 0.17),
        *rounded([(0.038, 0.18), (0.036, 0.21), (0.014, 0.23), (0.014, 0.26)], 2),
    ]
    label = lathe([(0.0385, 0.05), (0.0385, 0.14)], Material((0.93, 0.9, 0.8)))
    return Item("bottle", [lathe(profile, glass), label, disc(0.015, 0.05, STEEL).moved(pose(z=0.26))])


def _glaze(rng: Generator, colour: str | None = None) -> Material:
    return Material(COLOURS[colour or pick(rng, ["white", "blue", "red", "yellow"])], gloss=0.9)


def _screen(rng: Generator) -> Material:
    return Material(
        (0.9, 0.9, 0.9), landscape(rng, (0.25, 0.5, 0.85), (0.07, 0.26, 0.24)), gloss=0.7, glow=0.15
    )


def _leaf_green(rng: Generator) -> Material:
    shade = rng.uniform(0.75, 1.2)
    return Material((0.24 * shade, 0.47 * shade, 0.2 * shade), gloss=0.4)


def _leaf(rng: Generator, base: float, length: float) -> Mesh:
    """A folded blade that rises from the height `base` and arches along x."""
    along = np.linspace(0, 1, 10)
    lean = rng.uniform(0, 0.3) + rng.uniform(0.3, 1.4) * along**2
    steps = np.stack([np.sin(lean), 0 * lean, np.cos(lean)], axis=1) * length / len(along)
    rib = np.cumsum(steps, axis=0) - steps[0] + (0, 0, base)
    width = (0.002 + 0.075 * length * np.sin(np.pi * along**1.8))[:, None]
    fold, side = 0.4 * width * np.cross(unit(steps), (0, 1, 0)), width * (0, 1, 0)
    return sheet(np.stack([rib + fold - side, rib, rib + fold + side], axis=1), _leaf_green(rng))
