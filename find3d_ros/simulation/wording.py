"""Sentences that ask for a control, in the manner of SceneFun3D's tasks."""

from numpy.random import Generator

from find3d_ros.simulation.chance import pick
from find3d_ros.simulation.item import Item
from find3d_ros.simulation.references import Reference

SYNONYMS = {
    "brown": ("wooden", "brown"),
    "wardrobe": ("wardrobe", "closet"),
    "dresser": ("dresser", "dresser", "cabinet"),
    "sideboard": ("sideboard", "cabinet"),
    "nightstand": ("nightstand", "nightstand", "cabinet"),
    "cabinet": ("cabinet",),
    "fridge": ("fridge", "refrigerator"),
}
REWORDINGS = {
    "next to": ("next to", "next to", "beside", "located next to"),
    "under": ("under", "below", "located under"),
    "to the left": ("to the left", "located to the left"),
    "to the right": ("to the right", "located to the right"),
    "sofa": ("sofa", "couch"),
    "picture": ("picture", "painting"),
    "potted plant": ("potted plant", "plant"),
    "vase": ("vase", "flower vase"),
}
OPENING = ("Open", "Open", "Open", "Open", "Close", "Pull open")
FIXTURES = {
    "door": ("Open the room door {where}", "Close the room door {where}"),
    "window": ("Open the window {where}", "Close the window {where}"),
    "light switch": (
        "Turn on the ceiling light{using}",
        "Turn off the room's light{using}",
        "Press the light switch {where}",
    ),
    "socket": (
        "Plug the device in the {position} {where}",
        "Plug the charger into the {position} {where}",
        "Charge the phone using the {position} {where}",
    ),
}
ABSENT_OBJECTS = {
    "toilet": "Flush the toilet",
    "washing machine": "Open the washing machine door",
    "oven": "Open the oven",
    "radiator": "Adjust the room's temperature using the radiator dial",
    "sink": "Turn on the tap of the sink",
    "bin": "Open the trash bin",
    "coffee machine": "Turn on the coffee machine",
    "remote": "Turn on the TV using the remote control",
    "fridge": "Open the fridge",
    "microwave": "Open the microwave door",
    "dishwasher": "Open the dishwasher",
    "window": "Open the window",
}
"""A task for each thing that a room may lack."""


def sentence(rng: Generator, item: Item, position: str, reference: Reference) -> str:
    """`position` picks the control within the item, as in "top left drawer"."""
    where = reference.relation or ""
    for words, options in REWORDINGS.items():
        where = where.replace(words, pick(rng, options))
    if item.name in FIXTURES:
        using = f" using the switch {where}" if where else ""
        return pick(rng, FIXTURES[item.name]).format(where=where, position=position, using=using).strip()

    colour, name = (pick(rng, SYNONYMS.get(word, (word,))) for word in (reference.colour or "", item.name))
    *choice, kind = position.split()
    if kind in ("drawer", "door") and " " not in name and not colour and rng.random() < 0.3:
        phrase = [*choice, name, kind]
    else:
        phrase = [position, "of the", colour, name]
    return " ".join(filter(None, [pick(rng, OPENING), "the", *phrase, where]))
