"""Random rooms: furniture along three walls, with landmarks on it, above it and beside it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from find3d_ros.simulation import fixtures, furniture, mobility, props
from find3d_ros.simulation.cabinets import random_cabinet, random_colour
from find3d_ros.simulation.chance import pick, shuffled
from find3d_ros.simulation.item import Item, Placed
from find3d_ros.simulation.room import Room, on_top, shell
from find3d_ros.simulation.shapes import pose

Catalogue = Mapping[str, Sequence[Path]]
"""PartNet-Mobility model folders, by their name in tasks."""

CABINETS = 4
WALLS = ((0.86, 0.85, 0.8), (0.78, 0.83, 0.86), (0.87, 0.82, 0.73), (0.79, 0.84, 0.78), (0.88, 0.88, 0.87))
FLOORS = ((0.76, 0.65, 0.52), (0.55, 0.41, 0.3), (0.66, 0.64, 0.61))
PROPS = (props.tv, props.lamp, props.plant, props.books, props.vase, props.laptop, props.mug, props.bottle)


def random_room(rng: Generator, catalogue: Catalogue) -> Room:
    """Items come in the order of a walk from left to right. No landmark occurs twice."""
    left, back, right = _split(shuffled(rng, _groups(rng, catalogue)))
    (left_x, left_end), (back_x, back_end), (right_x, right_end) = (
        _spaced(rng, run) for run in (left, back, right)
    )
    # Each run stops short of a corner by the depth of what stands around that corner.
    start = left[-1].size[1] + 0.1
    width = max(start + back_end + right[0].size[1] + 0.1, 3.8)
    left_corner, right_corner = back[0].size[1] + 0.1, back[-1].size[1] + 0.1
    depth = max(left_end + left_corner, right_end + right_corner) + 0.3
    walls = [
        (left, left_x, pose(0, depth - left_corner - left_end, yaw=90)),
        (back, back_x, pose(start, depth)),
        (right, right_x, pose(width, depth - right_corner, yaw=-90)),
    ]
    standing = [
        Placed(item, world_from_wall @ pose(x))
        for run, places, world_from_wall in walls
        for item, x in zip(run, places, strict=True)
    ]
    placed = standing + _landmarks(rng, standing, catalogue)
    return Room(shell(rng, width, depth, pick(rng, WALLS), pick(rng, FLOORS)), placed)


def _groups(rng: Generator, catalogue: Catalogue) -> list[list[Item]]:
    """What stands against the walls. The items of one group stay together."""
    models = shuffled(rng, catalogue.get("cabinet", []))[: rng.integers(1, 3)]
    cabinets = [mobility.load(rng, folder) for folder in models]
    cabinets += [random_cabinet(rng, random_colour(rng)) for _ in range(CABINETS - len(models))]
    side = pick(rng, (-1, 1))
    entrance = [fixtures.door(rng, pick(rng, ("white", "brown")), side), fixtures.light_switch()][::side]
    neighbours = [
        pick(rng, (furniture.sofa, furniture.bed))(rng),
        pick(rng, (furniture.table, furniture.chair))(rng),
    ]
    extras = [fixtures.sockets(pick(rng, (1, 1, 2)), pick(rng, (0.4, 0.45, 1.05))) for _ in neighbours]
    groups = [entrance, *(shuffled(rng, pair) for pair in zip(neighbours, extras, strict=True))]
    appliances = [*catalogue.get("fridge", []), *catalogue.get("dishwasher", [])]
    if appliances and rng.random() < 0.6:
        groups.append([mobility.load(rng, pick(rng, appliances))])
    else:
        groups.append([fixtures.window(rng)])
    if rng.random() < 0.4:
        groups[-1].append(fixtures.light_switch())
    return groups + [[cabinet] for cabinet in cabinets]


def _split(groups: list[list[Item]]) -> list[list[Item]]:
    """Three runs of similar length."""
    ends = np.cumsum([sum(item.size[0] + 0.2 for item in group) for group in groups])
    first, second = (int(np.abs(ends - share * ends[-1]).argmin()) + 1 for share in (0.3, 0.7))
    runs = groups[:first], groups[first:second], groups[second:]
    return [[item for group in run for item in group] for run in runs]


def _spaced(rng: Generator, run: list[Item]) -> tuple[np.ndarray, float]:
    """The items' centres along their wall, and the length that they take."""
    widths = np.array([item.size[0] for item in run])
    ends = np.cumsum(widths + rng.uniform(0.14, 0.3, len(run)))
    return ends - widths / 2, float(ends[-1]) + 0.1


def _landmarks(rng: Generator, standing: list[Placed], catalogue: Catalogue) -> list[Placed]:
    spare = [make(rng) for make in shuffled(rng, PROPS)][:-2]
    if catalogue.get("microwave") and rng.random() < 0.6:
        spare.insert(0, mobility.load(rng, pick(rng, catalogue["microwave"])))
    hangings, placed = shuffled(rng, [fixtures.picture(rng), fixtures.clock(rng)]), []
    for support in shuffled(rng, standing):
        width, _, height = support.item.size
        if not (support.item.is_cabinet or support.item.name == "table") or height > 1.2:
            continue
        free = width - 0.04
        chosen: list[Item] = []
        for prop in spare[:]:
            if prop.size[0] + 0.04 < free and len(chosen) < rng.integers(1, 3):
                free -= prop.size[0] + 0.04
                chosen.append(spare.pop(spare.index(prop)))
        edge, top = 0.04 - width / 2, height
        for prop, share in zip(chosen, rng.dirichlet(np.full(len(chosen) + 1, 3)), strict=False):
            edge += share * free
            placed.append(on_top(prop, support, edge - prop.bounds[0, 0]))
            edge, top = edge + prop.size[0] + 0.04, max(top, height + prop.size[2])
        if hangings and top < 1.2 and width > 0.55:
            placed.append(Placed(hangings.pop(), support.world_from_item @ pose(z=max(top + 0.06, 1.05))))
    return placed
