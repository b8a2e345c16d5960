"""Holds an LLM's reading against the built-in parser's, since valid JSON can still be a wrong answer."""

from collections.abc import Iterator
from dataclasses import replace

from find3d_ros.errors import InvalidRequest
from find3d_ros.tasks import lexicon
from find3d_ros.tasks.parser import parse_task
from find3d_ros.tasks.task import Task, Thing
from find3d_ros.tasks.words import split_words

_EXCLUSIONS = {"not", "no", "never", "non", "without", "except", "other"}


def cross_check(task: Task) -> Task:
    """`task`, with the constraints that it dropped listed as unread.

    The element and the affordance are left to the LLM, and so is whatever the grammar cannot read.

    Raises:
        ValueError: The reading has a constraint that the text has not, or is about something else.
    """
    try:
        plain = parse_task(task.text)
    except InvalidRequest:
        return task
    stated, read = _constraints(plain), _constraints(task)
    dropped = sorted(stated - read - {"any", "unstated"})
    if not task.unread:
        dropped += [phrase for phrase in plain.unread if _EXCLUSIONS.intersection(phrase.split())]
    if not plain.unread:
        # A bare "second drawer" is counted from the top or from the left.
        implied = {"top", "left"} if "unstated" in stated else set()
        if invented := sorted(read - stated - implied):
            raise ValueError(f"it added {', '.join(invented)}")
        words = {*split_words(task.text), *_name_words(plain)}
        if words.isdisjoint(_name_words(task)):
            raise ValueError(f"the task does not mention the {task.target.name}")
        dropped += sorted(_placing_nouns(plain) - _heads(task))
    return replace(task, unread=(*task.unread, *dropped))


def _things(*roots: Thing | None) -> Iterator[Thing]:
    for thing in roots:
        if thing:
            yield thing
            landmarks = (landmark for relation in thing.relations for landmark in relation.landmarks)
            yield from _things(thing.whole, *landmarks)


def _constraints(task: Task) -> set[str]:
    """Colours, sizes, choices and relations, wherever they attach. "On" may equally be read as "of"."""
    found: set[str | None] = {"any" if task.target.any else None}
    for thing in _things(task.target, task.controls):
        found.update((thing.colour, thing.size))
        found.update(choice.side for choice in thing.choices)
        found.update(f"number {choice.rank}" for choice in thing.choices if choice.rank > 1)
        found.update(relation.kind.replace("_", " ") for relation in thing.relations)
    return {constraint for constraint in found if constraint} - {"on"}


def _head(thing: Thing) -> str:
    return (lexicon.known_head(thing.name) or thing.name).split()[-1]


def _heads(task: Task) -> set[str]:
    return set(map(_head, _things(task.target, task.controls)))


def _placing_nouns(task: Task) -> set[str]:
    """The target's wholes and landmarks, and the target too unless it is an element."""
    heads = set(map(_head, _things(task.target)))
    return heads - {_head(task.target)} if lexicon.element_of(task.target.name) else heads


def _name_words(task: Task) -> set[str]:
    return {word for thing in _things(task.target, task.controls) for word in thing.name.split()}
