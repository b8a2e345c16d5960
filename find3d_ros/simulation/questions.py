"""Tasks about a scanned room: each has exactly one right answer, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from numpy.random import Generator

from find3d_ros.simulation.chance import pick, shuffled
from find3d_ros.simulation.item import Control, Placed
from find3d_ros.simulation.references import Reference, references
from find3d_ros.simulation.scanning import Scan
from find3d_ros.simulation.siblings import ORDINALS, positions
from find3d_ros.simulation.wording import ABSENT_OBJECTS, sentence

PRESENT, LONE, ABSENT = 16, 7, 4
"""Tasks with an answer, the most of them that need no choice among siblings, and tasks without one."""
MIN_VIEWS = 3
RELATED, COLOURED = 0.6, 0.25
"""Chances of naming a landmark and a colour where a task would be clear without."""
LANDMARKS = ("TV", "lamp", "potted plant", "books", "vase", "laptop", "mug", "bottle")
LOOKALIKES = {"microwave": "oven", "vase": "potted plant", "potted plant": "vase"}
"""What a thing might fairly be called, and so is not asked for as absent."""


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    tags: tuple[str, ...]
    """What it takes to answer: `sibling`, `landmark`, `colour`; or what is absent."""
    owner: Placed | None = None
    control: Control | None = None
    """None where the right answer is `not_found`."""


def questions(rng: Generator, scan: Scan) -> list[Question]:
    """Up to `PRESENT` tasks with an answer, then `ABSENT` without."""
    everything = scan.room.placed
    visible = [each for each in everything if scan.shows(each.item)]
    ways = {each: references(each, everything, visible) for each in visible if each.item.controls}
    ways = {each: found for each, found in ways.items() if found and all(map(scan.shows, each.item.elements))}

    by_item = [list(_about(rng, scan, each, ways[each])) for each in shuffled(rng, list(ways))]
    in_turn = list({asked.text: asked for asked in chain(*zip_longest(*by_item)) if asked}.values())
    lone = [asked for asked in in_turn if "sibling" not in asked.tags][:LONE]
    among = [asked for asked in in_turn if "sibling" in asked.tags][: PRESENT - len(lone)]

    names = {each.item.name for each in everything}
    names |= {LOOKALIKES[name] for name in names & set(LOOKALIKES)}
    cabinets = {each: found for each, found in ways.items() if each.item.is_cabinet}
    objects = shuffled(rng, [text for name, text in ABSENT_OBJECTS.items() if name not in names])
    absent = chain(
        islice(_absent_landmarks(rng, list(cabinets), names), 1),
        islice(_absent_siblings(rng, cabinets), 1),
        (Question(text, ("absent object",)) for text in objects),
    )
    return shuffled(rng, lone + among) + list(islice(absent, ABSENT))


def _about(rng: Generator, scan: Scan, owner: Placed, ways: Sequence[Reference]) -> Iterator[Question]:
    """One task per control that was seen well. Rooms have few controls without siblings, so those get two."""
    controls = shuffled(rng, owner.item.controls)
    for control in controls + [c for c in controls if positions(owner.item, c) == [c.kind]]:
        phrases = positions(owner.item, control)
        if phrases and all(scan.close_views(owner, element) >= MIN_VIEWS for element in control.elements):
            position, reference = pick(rng, phrases), _choose(rng, ways)
            needs = {
                "sibling": position != control.kind,
                "landmark": reference.relation,
                "colour": reference.colour,
            }
            tags = tuple(tag for tag, needed in needs.items() if needed)
            yield Question(sentence(rng, owner.item, position, reference), tags, owner, control)


def _choose(rng: Generator, ways: Sequence[Reference]) -> Reference:
    related, coloured = rng.random(2) < (RELATED, COLOURED)
    ways = [way for way in ways if bool(way.relation) == related] or ways
    return pick(rng, [way for way in ways if bool(way.colour) == coloured] or ways)


def _absent_landmarks(rng: Generator, cabinets: list[Placed], names: set[str]) -> Iterator[Question]:
    missing = [name for name in LANDMARKS if name not in names]
    for owner in shuffled(rng, cabinets) if missing else ():
        if phrases := positions(owner.item, pick(rng, owner.item.controls)):
            reference = Reference(relation=f"with the {pick(rng, missing)} on top")
            yield Question(sentence(rng, owner.item, phrases[0], reference), ("absent landmark",))


def _absent_siblings(rng: Generator, cabinets: dict[Placed, list[Reference]]) -> Iterator[Question]:
    """One drawer more than the cabinet has, or a drawer of a cabinet that has none."""
    for owner in shuffled(rng, list(cabinets)):
        count = sum(control.kind == "drawer" for control in owner.item.controls)
        if count < 5:
            position = f"{ORDINALS[count]} drawer from the top" if count else "top drawer"
            yield Question(
                sentence(rng, owner.item, position, _choose(rng, cabinets[owner])), ("absent sibling",)
            )
