"""A thing back in words, for messages and for prompts."""

from find3d_ros.tasks.lexicon import GRAMMAR
from find3d_ros.tasks.task import Choice, Relation, Thing

_PREPOSITIONS = {"left_of": "to the left of", "right_of": "to the right of"}


def describe(thing: Thing) -> str:
    """A noun phrase with all that is known: "the top drawer of the white cabinet next to the bed"."""
    attributes = [word for word in (thing.size, thing.colour, *thing.qualities) if word]
    words = ["any" if thing.any else "the", *map(describe_choice, thing.choices), *attributes, thing.name]
    if thing.relations:
        words.append(" and ".join(map(describe_relation, thing.relations)))
    if thing.whole:
        words.append(f"of {describe(thing.whole)}")
    return " ".join(words)


def describe_choice(choice: Choice) -> str:
    ordinals = GRAMMAR["ordinals"]
    ordinal = ordinals[choice.rank - 1] if choice.rank <= len(ordinals) else f"number {choice.rank}"
    if choice.side == "unstated":
        return ordinal
    return choice.side if choice.rank == 1 else f"{ordinal} from the {choice.side}"


def describe_relation(relation: Relation) -> str:
    landmarks = " and ".join(map(describe, relation.landmarks))
    if relation.kind == "topped_by":
        return f"with {landmarks} on top"
    return f"{_PREPOSITIONS.get(relation.kind, relation.kind.replace('_', ' '))} {landmarks}"
