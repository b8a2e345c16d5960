"""A task in the graph's terms: which nodes it is about, and what the graph must hold to tell."""

from dataclasses import dataclass, replace

from find3d_ros.graph.nodes import Request
from find3d_ros.graph.observe import HOSTS
from find3d_ros.graph.vocabulary import FAMILIES, STANDING, captions, prompts
from find3d_ros.models.panel_maps import ELEMENTS
from find3d_ros.ontology import noun
from find3d_ros.query.rooms import SIGNS
from find3d_ros.tasks.task import VIEWER, Choice, Relation, Task, Thing
from find3d_ros.tasks.things import chain, everything, merged

FURNITURE = tuple(name for name in STANDING if noun(name).role == "storage")
APPLIANCES = tuple(dict.fromkeys(noun(name).family for name in HOSTS["appliance"]))
ANY_FRONT = "compartment"
SURFACES = ("wall", "floor", "ceiling")


@dataclass(frozen=True)
class Goal:
    """For "the left knob of the top drawer of the chest": the top drawer of the chest, and the left knob."""

    holder: Thing
    element: Thing | None
    """None where the holder is the element."""


def goal_of(task: Task) -> Goal:
    thing, element = task.target, Thing(task.element)
    if noun(thing.name).kind == "element" or thing.name == task.element:
        if noun(thing.name).family in ("plug", "cord", "cable") or task.element == "plug":
            near = (Relation("next_to", (task.controls,)),) if task.controls and not thing.relations else ()
            # A cord cannot be followed, but it is short.
            thing = replace(thing, name="plug", relations=thing.relations + near)
        if not thing.whole:
            return Goal(thing, None)
        element, thing = replace(thing, whole=None), thing.whole
    if noun(thing.name).role == "storage":
        thing = _front_of(thing)
    # An appliance's door, or a fridge's freezer, is known and counted by its handle.
    if (whole := thing.whole) and (
        noun(thing.name).family == noun(whole.name).family
        or (thing.name == "door" and not is_furniture(whole.name))
    ):
        element = merged(element, Thing("", choices=thing.choices))
        thing = merged(whole, replace(thing, choices=(), whole=None))
    return Goal(thing, as_handle(element) if is_front(thing) else element)


def as_handle(thing: Thing) -> Thing:
    """On a drawer or a door, a knob and a bar are both handles."""
    return replace(thing, name="handle") if noun(thing.name).family == "knob" else thing


def is_plain(thing: Thing) -> bool:
    return thing == Thing(thing.name, any=thing.any)


def is_front(thing: Thing) -> bool:
    return noun(thing.name).family in ("drawer", "door")


def is_furniture(name: str) -> bool:
    """Whatever has drawers or doors, and is no appliance, is taken for furniture."""
    return noun(name).role == "storage" or noun(name).kind in ("", "box", "seat", "other", "piece")


def node_names(name: str) -> tuple[str, ...]:
    """What the graph calls the things that go by a name."""
    row = noun(name)
    if name == ANY_FRONT or row.family == "door":
        return ("drawer", "cabinet door") if name == ANY_FRONT else ("room door", "cabinet door")
    if row.family in ("drawer", "cabinet", *ELEMENTS, "plug", "lock"):
        return ("socket", "plug") if row.family == "socket" else (row.family,)
    return (row.family,) if row.family in FAMILIES else (name,)


def needs(goal: Goal, *others: Thing) -> Request:
    holder, element = goal.holder, goal.element
    objects, parts, appearances, texts = set[str](), set[tuple[str, str]](), set[str](), set[str]()
    for thing in (each for root in (holder, element, *others) for each in everything(root)):
        names = node_names(thing.name)
        if thing.name not in (VIEWER, *SURFACES) and not is_structure(names[0]):
            objects.update(names)
        if thing.room:
            objects.update(SIGNS)
        if names == ("knob",) and (thing.colour or thing.qualities):  # It may be a front's, and so a handle.
            appearances.add("handle")
            texts.update(_adjectives(thing, "handle"))
        is_door = "room door" in names
        objects.update(APPLIANCES if "cabinet door" in names else ())
        objects.update(["door"] * is_door)
        words = [word for each in chain(thing) for word in (each.colour, *each.qualities) if word]
        texts.update(_adjectives(thing, thing.name))
        if words or (thing.name not in names and not is_structure(names[0])):
            appearances.update([*names, *["door"] * is_door, *["appliance"] * ("cabinet door" in names)])
            texts.update(captions([thing.name, *names]))
        if (is_front(thing) and thing.whole and is_furniture(thing.whole.name)) or names == ("cabinet",):
            texts.update(captions([*FURNITURE, *(each.name for each in chain(thing))]))
            appearances.add("cabinet")
    if element and not is_front(holder):
        parts.update((node_names(holder.name)[0], name) for name in element_names(goal))
    return Request(*map(frozenset, (objects, parts, appearances, texts)))  # type: ignore[arg-type]


def element_names(goal: Goal) -> tuple[str, ...]:
    assert goal.element
    names, control = node_names(goal.element.name), noun(goal.holder.name).control
    return (*names, control) if names == ("button",) and control else names


def is_structure(name: str) -> bool:
    """Whether the graph has such nodes unasked."""
    return name in (*ELEMENTS, "plug", "lock", "drawer", "room door", "cabinet")


def _adjectives(thing: Thing, name: str) -> list[str]:
    return [text for word in (thing.colour, *thing.qualities) if word for text in prompts(word, name)]


def _front_of(furniture: Thing) -> Thing:
    """To open a cabinet is to open one of its fronts. "The top left cupboard" chooses among those."""
    across = tuple(choice for choice in furniture.choices if choice not in (Choice("top"), Choice("bottom")))
    levels = tuple(choice for choice in furniture.choices if choice not in across)
    whole = replace(furniture, choices=levels, any=False, marking=None, but=())
    front = Thing(ANY_FRONT, choices=across, whole=whole, any=furniture.any, marking=furniture.marking)
    return replace(front, but=tuple(map(_front_of, furniture.but)))
