"""Chests and cabinets: rows of drawers and doors in a carcass."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from find3d_ros.rendering import Material, Mesh
from find3d_ros.simulation import hardware
from find3d_ros.simulation.chance import pick
from find3d_ros.simulation.item import Control, Element, Item
from find3d_ros.simulation.materials import BRASS, COLOURS, DARK, IRON, OAK, STEEL, finish, wood
from find3d_ros.simulation.shapes import Span, around, box, tube
from find3d_ros.tasks.task import Affordance

BOARD, GAP, LEGS = 0.02, 0.004, 0.11


@dataclass(frozen=True)
class Row:
    kind: str
    """drawer or door."""
    columns: int
    height: float


@dataclass(frozen=True)
class Style:
    colour: str
    pull: Element
    paired: bool = False
    """Whether a wide drawer has two pulls."""
    framed: bool = False
    """Whether fronts have a raised frame."""
    wooden_top: bool = False
    plinth: bool = False


def cabinet(rng: Generator, name: str, width: float, depth: float, rows: Sequence[Row], style: Style) -> Item:
    """`rows` run from the top down."""
    material, oak = finish(rng, style.colour), wood(rng, OAK)
    top, half, face = LEGS + BOARD + sum(row.height for row in rows), width / 2, -depth
    body = [
        box((-half + 0.005, half - 0.005), (face + 0.004, -0.005), (LEGS + 0.005, top), DARK),
        box(
            (-half - 0.012, half + 0.012),
            (face - 0.012, 0),
            (top, top + 0.025),
            oak if style.wooden_top else material,
        ),
        box((-half + BOARD, half - BOARD), (face, 0), (LEGS, LEGS + BOARD), material),
        *(box((x, x + BOARD), (face, 0), (LEGS, top), material) for x in (-half, half - BOARD)),
    ]
    if style.plinth:
        body.append(box((-half + 0.01, half - 0.01), (face + 0.04, 0), (0, LEGS), material))
    else:
        feet = [(x, y) for x in (-half + 0.06, half - 0.06) for y in (face + 0.05, -0.05)]
        body += [tube([(x, y, 0), (x, y, LEGS)], (0.013, 0.022), oak) for x, y in feet]

    controls = []
    for row in rows:
        z, top = (top - row.height + GAP, top - GAP), top - row.height
        for column, (left, right) in enumerate(
            pairwise(np.linspace(BOARD - half, half - BOARD, row.columns + 1))
        ):
            x = (left + GAP, right - GAP)
            body += _front(x, face, z, material, style.framed)
            controls.append(_control(row.kind, x, face, z, style, hinged_left=column % 2 == 0))
    return Item(name, body, controls, style.colour)


def random_cabinet(rng: Generator, colour: str) -> Item:
    def drawers(count: int, columns: int) -> list[Row]:
        return [Row("drawer", columns, rng.uniform(0.17, 0.22))] * count

    designs = [
        ("cabinet", rng.uniform(0.5, 0.9), drawers(int(rng.integers(3, 5)), 1)),
        ("chest of drawers", rng.uniform(0.7, 0.9), drawers(int(rng.integers(3, 6)), 1)),
        ("dresser", rng.uniform(1.0, 1.3), drawers(int(rng.integers(2, 4)), 2)),
        ("dresser", rng.uniform(0.8, 1.0), drawers(1, 2) + drawers(2, 1)),
        ("nightstand", rng.uniform(0.42, 0.5), drawers(2, 1)),
        ("cabinet", rng.uniform(0.7, 0.9), [Row("door", 2, rng.uniform(0.6, 0.8))]),
        ("cabinet", rng.uniform(0.8, 1.0), [*drawers(1, int(rng.integers(1, 3))), Row("door", 2, 0.55)]),
        ("sideboard", rng.uniform(1.2, 1.4), [*drawers(1, 3), Row("door", 3, 0.48)]),
        ("wardrobe", rng.uniform(0.85, 1.0), [Row("door", 2, 1.35), *drawers(int(rng.integers(0, 3)), 1)]),
    ]
    name, width, rows = pick(rng, designs)
    metal, length = random_metal(rng, colour), rng.uniform(0.11, 0.2)
    knob = hardware.knob(rng.uniform(0.016, 0.021), metal)
    pull = pick(rng, (hardware.bar(length, metal), hardware.bow(length, metal), knob))
    paired, framed, wooden_top, plinth = rng.random(4) < (0.7 if pull.label == "knob" else 0.2, 0.4, 0.3, 0.4)
    style = Style(colour, pull, paired, framed, wooden_top, plinth)
    return cabinet(rng, name, width, rng.uniform(0.38, 0.48), rows, style)


def random_colour(rng: Generator) -> str:
    """White and wood are the most common, as in homes."""
    return pick(rng, [*COLOURS, "white", "brown"])


def random_metal(rng: Generator, colour: str) -> Material:
    return pick(rng, (STEEL, BRASS, STEEL if colour == "black" else IRON))


def pulling(element: Element) -> Affordance:
    return Affordance.PINCH_PULL if element.label == "knob" else Affordance.HOOK_PULL


def _front(x: Span, face: float, z: Span, material: Material, framed: bool) -> list[Mesh]:
    meshes = [box(x, (face, face + BOARD), z, material, 0.003)]
    if framed:
        y, rail = (face - 0.006, face + 0.004), 0.026
        meshes += [box((a, a + rail), y, z, material) for a in (x[0], x[1] - rail)]
        meshes += [box((x[0] + rail, x[1] - rail), y, (a, a + rail), material) for a in (z[0], z[1] - rail)]
    return meshes


def _control(kind: str, x: Span, face: float, z: Span, style: Style, hinged_left: bool) -> Control:
    middle, width = sum(x) / 2, x[1] - x[0]
    if kind == "drawer":
        places = around(middle, 0.55 * width) if style.paired and width > 0.6 else (middle,)
        pulls = [hardware.mounted(style.pull, place, face, sum(z) / 2) for place in places]
        return Control(kind, pulls, pulling(style.pull), "trans", x, z)
    place, height = x[1] - 0.055 if hinged_left else x[0] + 0.055, min(z[1] - 0.15, 1.1)
    pulls = [hardware.mounted(style.pull, place, face, height, upright=True)]
    return Control(kind, pulls, pulling(style.pull), "rot", x, z)
