"""A task's target, taken apart into what is looked for at each step.

There are three kinds of target. A drawer or a cabinet's door is a front of some furniture. A switch or a
tap is its own element. Anything else, such as a mug or a room's door, is an object with an element on it.
"""

from dataclasses import dataclass, replace

from find3d_ros.functional.vocabulary import STORAGE, alike
from find3d_ros.tasks.task import Relation, Task, Thing

FRONTS = ("drawer", "door", "compartment")
SELF_STANDING = ("socket", "plug", "tap", "thermostat", "remote", "keypad", "keyboard", "light switch")


@dataclass(frozen=True)
class Goal:
    """For "the left knob of the top drawer of the chest": the chest, the top drawer and the left knob."""

    holder: Thing
    """The context object."""
    front: Thing | None
    element: Thing | None
    """None where the holder is the element."""

    @property
    def context(self) -> Thing:
        """The holder, with the relations of its parts too: where a part is, its whole is."""
        parts = [part for part in (self.front, self.element) if part]
        return replace(self.holder, relations=sum((part.relations for part in parts), self.holder.relations))

    @property
    def kind(self) -> str:
        """The element's name for the detector. On furniture, a knob and a bar are both handles."""
        name = self.element.name if self.element else self.holder.name
        is_furniture = self.holder.name in STORAGE or (self.front and self.front.name != "door")
        if is_furniture and alike(name, "handle"):
            return "handle"
        return f"{self.holder.name} handle" if self.element and name == "handle" else name


def goals_of(task: Task) -> list[Goal]:
    """The readings to try, in order."""
    thing, element = task.target, Thing(task.element)
    is_element = task.element in (thing.name, thing.name.split()[-1])
    if thing.name in SELF_STANDING or (is_element and not thing.whole):
        if thing.name == "plug" and task.controls:  # A cord cannot be followed, but it is short.
            thing = replace(thing, relations=(*thing.relations, Relation("next_to", (task.controls,))))
        return [Goal(thing, None, None)]
    if is_element and thing.whole:
        element, thing = replace(thing, name=task.element, whole=None), thing.whole
    if thing.name not in FRONTS:
        return [Goal(thing, None, element)]
    of_furniture = Goal(thing.whole or Thing("cabinet"), replace(thing, whole=None), element)
    if thing.name != "door" or thing.whole:
        return [of_furniture]
    # A bare door is a room's, but "the left door under the sink" may be a cabinet's.
    return [Goal(thing, None, element), *([of_furniture] if thing.relations or thing.choices else [])]
