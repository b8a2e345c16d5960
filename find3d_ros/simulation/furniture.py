"""Furniture with nothing to operate: landmarks, and clutter for the detector."""

from numpy.random import Generator

from find3d_ros.rendering import Material, Mesh
from find3d_ros.simulation.chance import pick
from find3d_ros.simulation.item import Item
from find3d_ros.simulation.materials import COLOURS, OAK, fabric, wood
from find3d_ros.simulation.shapes import Span, around, box, pose, tube

UPHOLSTERY = ((0.55, 0.57, 0.6), (0.3, 0.42, 0.52), (0.72, 0.66, 0.57), (0.42, 0.5, 0.42))


def table(rng: Generator, width: float = 0.9, depth: float = 0.6, height: float = 0.74) -> Item:
    timber, x, y = wood(rng, OAK), around(0, width - 0.12), (-depth + 0.06, -0.06)
    top = box(around(0, width), (-depth, 0), (height - 0.028, height), timber, 0.006)
    apron = box(x, y, (height - 0.08, height - 0.02), timber)
    return Item("table", [top, apron, *_legs(x, y, height - 0.02, timber)])


def chair(rng: Generator) -> Item:
    timber, x = wood(rng, COLOURS["brown"]), (-0.18, 0.18)
    seat = box((-0.22, 0.22), (-0.46, -0.04), (0.43, 0.47), timber, 0.015)
    posts = [tube([(side, -0.07, 0.44), (side, -0.02, 0.9)], 0.017, timber) for side in x]
    slats = [box(x, around(y, 0.016), around(z, 0.07), timber) for y, z in ((-0.027, 0.85), (-0.043, 0.69))]
    return Item("chair", [seat, *posts, *slats, *_legs(x, (-0.42, -0.07), 0.44, timber)])


def sofa(rng: Generator) -> Item:
    cloth = fabric(rng, pick(rng, UPHOLSTERY))
    meshes = [
        box((-0.7, 0.7), (-0.78, 0), (0.12, 0.3), cloth, 0.03),
        box((-0.7, 0.7), (-0.16, 0), (0.2, 0.76), cloth, 0.05),
    ]
    for side in (-1, 1):
        half = (0.003 * side, 0.66 * side)
        meshes += [
            box((0.66 * side, 0.82 * side), (-0.8, 0), (0.12, 0.62), cloth, 0.055),
            box(half, (-0.82, -0.15), (0.3, 0.45), cloth, 0.05),
            box(half, (-0.16, 0), (0, 0.44), cloth, 0.07).moved(pose(0, -0.2, 0.42, tilt=-12)),
        ]
    cushion = box((-0.18, 0.18), (-0.11, 0), (0, 0.34), fabric(rng, COLOURS["yellow"]), 0.055)
    meshes.append(cushion.moved(pose(0.42, -0.38, 0.44, yaw=-20, tilt=-22)))
    return Item("sofa", meshes + _legs((-0.72, 0.72), (-0.72, -0.08), 0.13, wood(rng, OAK)))


def bed(rng: Generator) -> Item:
    """A single bed with its long side to the wall."""
    timber, linen = wood(rng, OAK), fabric(rng, (1, 1, 0.98))
    meshes = [
        box((-0.98, 0.98), (-0.92, 0), (0.16, 0.3), timber),
        box((-1.0, -0.96), (-0.93, 0), (0, 0.92), timber, 0.01),
        box((0.96, 1.0), (-0.93, 0), (0, 0.56), timber, 0.01),
        box((-0.95, 0.95), (-0.9, -0.02), (0.28, 0.48), linen, 0.05),
        box((-0.42, 0.955), (-0.94, -0.01), (0.26, 0.53), fabric(rng, pick(rng, UPHOLSTERY)), 0.07),
        box((-0.48, -0.26), (-0.95, -0.01), (0.3, 0.55), linen, 0.07),
        box((-0.92, -0.54), (-0.76, -0.16), (0.47, 0.61), linen, 0.07),
    ]
    return Item("bed", meshes)


def rug(rng: Generator, width: float, depth: float) -> Item:
    border = box(around(0, width), around(0, depth), (0, 0.008), fabric(rng, (0.5, 0.55, 0.6)))
    field = box(around(0, width - 0.16), around(0, depth - 0.16), (0, 0.009), fabric(rng, (0.86, 0.83, 0.77)))
    return Item("rug", [border, field])


def _legs(x: Span, y: Span, height: float, material: Material) -> list[Mesh]:
    return [tube([(a, b, 0), (a, b, height)], (0.014, 0.023), material) for a in x for b in y]
