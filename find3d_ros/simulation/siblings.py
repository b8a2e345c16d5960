"""Words that pick one drawer, door or socket from the others of its item."""

from itertools import pairwise

from find3d_ros.simulation.item import Control, Item

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
LEVEL = 0.03
"""Metres by which the fronts of one row may differ, and those of two rows overlap."""


def rows_of(item: Item, kind: str) -> list[list[Control]]:
    """Its controls of one kind, from the top and from the left; empty if they do not form clear rows."""
    rows: list[list[Control]] = []
    for control in sorted((c for c in item.controls if c.kind == kind), key=lambda c: -c.z[1]):
        if rows and abs(rows[-1][0].z[1] - control.z[1]) < LEVEL:
            rows[-1].append(control)
        else:
            rows.append([control])
    if any(lower[0].z[1] > min(c.z[0] for c in upper) + LEVEL for upper, lower in pairwise(rows)):
        return []
    return [sorted(row, key=lambda c: c.x) for row in rows]


def positions(item: Item, control: Control) -> list[str]:
    """Phrases that fit `control` alone, plainest first: "top left drawer", or "drawer" for a lone one."""
    rows, kind = rows_of(item, control.kind), control.kind
    for level, row in enumerate(rows):
        if control not in row:
            continue
        down, across = (level, len(rows), "top", "bottom"), (row.index(control), len(row), "left", "right")
        if len(rows) == 1:
            return _in_line(kind, *across)
        if len(row) == 1:
            # Beside a row of two, "second drawer" could count rows or drawers.
            plain = all(len(other) == 1 for other in rows)
            return _in_line(kind, *down) if plain else [f"{word} {kind}" for word in _word(*down)]
        corners = [f"{up} {side} {kind}" for up in _word(*down) for side in _word(*across)]
        return corners + [f"{side} {kind} in the {up} row" for up in _word(*down) for side in _word(*across)]
    return []


def _word(index: int, count: int, first: str, last: str) -> list[str]:
    words = {0: first, count - 1: last, (count - 1) / 2: "middle"}
    return [words[index]] if index in words else []


def _in_line(kind: str, index: int, count: int, first: str, last: str) -> list[str]:
    if count == 1:
        return [kind]
    words = _word(index, count, first, last)
    if index in (0, count - 1):
        synonyms = {"top": "upper", "bottom": "lower"} if count == 2 else {"bottom": "lowest"}
        words += [synonyms.get(words[0], f"{words[0]}most"), words[0]]
        return [f"{word} {kind}" for word in words]
    ranks = [(index, first), (count - 1 - index, last)]
    counted = [f"{ORDINALS[rank]} {kind} from the {side}" for rank, side in ranks if rank < 4]
    return [f"{word} {kind}" for word in words] + counted
