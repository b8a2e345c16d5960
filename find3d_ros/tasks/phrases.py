"""Whole noun phrases: a noun, then the phrases that say whose it is and where.

A phrase attaches to the nearest noun before it. After "and" or a comma, it attaches to the nearest noun
that already has a relation.
"""

from dataclasses import dataclass, replace
from typing import cast

from find3d_ros.tasks import lexicon
from find3d_ros.tasks.lexicon import AFFORDANCES, CONVERSES, GRAMMAR, RELATIONS, SIDES
from find3d_ros.tasks.nouns import merged, read_attribute, read_choice, read_nominal, within
from find3d_ros.tasks.task import Choice, Relation, RelationKind, Thing
from find3d_ros.tasks.words import Words

MAX_DEPTH = 8
"""Noun phrases inside each other. Deeper ones are left unread."""

_BESIDE: dict[str, RelationKind] = {
    "left": "left_of",
    "right": "right_of",
    "front": "in_front_of",
    "back": "behind",
    "top": "on",
}
_FURNITURE = ("furniture", "surface")
_CARRIERS = (*_FURNITURE, "cold_store", "cooker", "appliance", "door", "drawer")


@dataclass(frozen=True)
class PhraseReader:
    """Reads noun phrases from `words`. Every method moves past what it returns, or not at all."""

    words: Words
    antecedent: Thing | None = None
    """What "it" stands for."""
    depth: int = 0
    held: bool = False
    """Inside "with ...", whose closing "on top" is not ours to read."""
    paired: bool = False
    """Inside "between ...", whose "and" is not ours to read."""

    def thing(self, counted: bool = False) -> Thing | None:
        if self.depth > MAX_DEPTH:
            return None
        if self.antecedent and self.words.take(GRAMMAR["pronouns"]):
            return self.antecedent
        mark = self.words.mark()
        thing = read_nominal(self.words, counted)
        if thing and (thing := self.extended(thing)).name:
            return thing
        self.words.rewind(mark)
        return None

    def extended(self, thing: Thing) -> Thing:
        """`thing` with all the phrases that follow it."""
        while longer := self._attach(thing):
            thing = longer
        return thing

    @property
    def _inner(self) -> "PhraseReader":
        return replace(self, depth=self.depth + 1)

    def _attach(self, thing: Thing) -> Thing | None:
        words = self.words
        start = words.mark()
        if thing.relations or not self.depth:
            words.skip((",", "and"))
        linked = words.position
        words.skip(GRAMMAR["links"])
        if words.peek() == "right" and words.sees(RELATIONS, 1):
            words.position += 1
        rules = [self._whole, self._counted_from, self._side, self._relation, self._inside, self._having]
        rules += [self._room, self._attribute] if words.position > linked else [self._room]
        if self.held and self._at_converse():
            rules = []
        mark = words.mark()
        for rule in rules:
            if longer := rule(thing):
                return longer
            words.rewind(mark)
        words.rewind(start)
        return None

    def _at_converse(self) -> bool:
        """Whether "on top" or "above" closes a "with" phrase, as opposed to opening a relation."""
        length = len(self.words.sees(CONVERSES).split())
        return bool(length) and self.words.peek(length) not in ("of", "the", "a", "an")

    def _whole(self, thing: Thing) -> Thing | None:
        """Reads "of the cabinet", or the contents in "a vase of flowers"."""
        if not self.words.take(("of",)):
            return None
        start = self.words.position
        if thing.name in AFFORDANCES["holders"] and self.words.peek() not in GRAMMAR["definite"]:
            contents = read_nominal(self.words)
            return replace(thing, name=f"{thing.name} of {self.words.since(start)}") if contents else None
        whole = self._inner.thing(counted=not thing.name)
        return within(thing, whole) if whole else None

    def _counted_from(self, thing: Thing) -> Thing | None:
        """The end of "the second drawer from the top", or all of "second from the top" after the noun."""
        if self.words.sees(lexicon.ORDINALS) or self.words.take(("the",)):
            choice = read_choice(self.words)
            if (
                choice
                and choice.side != "unstated"
                and self.words.peek() in ("", ",", "of", "in", "on", "one")
            ):
                self.words.take(("one",))
                return replace(thing, choices=(*thing.choices, choice))
            return None
        if self.words.take(("from", "from the", "counting from the", "starting from the")):
            side = SIDES.get(self.words.take(SIDES))
            self.words.take(("side",))
        else:
            side = {"down": "top", "up": "bottom"}.get(self.words.take(("down", "up")))
        unstated = next((choice for choice in thing.choices if choice.side == "unstated"), None)
        if not side or not unstated:
            return None
        counted = Choice(side, unstated.rank)  # type: ignore[arg-type]
        return replace(thing, choices=tuple(counted if c is unstated else c for c in thing.choices))

    def _side(self, thing: Thing) -> Thing | None:
        """Reads "on the left", "in the top row", "to the left of the bed" or "at the top of the desk"."""
        words = self.words
        preposition = words.take(("on", "at", "in", "to"))
        words.take(("the", "the very"))
        choices = []
        while choice := read_choice(words):
            choices.append(choice)
        words.take(("side", "corner", "end"))
        if not choices or choices[-1].side == "unstated":
            return None
        if not words.take(("of",) if preposition else ("of", "from", "to")):
            # "Left" and "to the left" may be the way to turn a knob, and "on the top shelf" is a relation.
            is_way = len(choices) == 1 and (not preposition or (preposition == "to" and _is_grip(thing.name)))
            if is_way or (words.peek() not in lexicon.DETERMINERS and read_nominal(words)):
                return None
            return replace(thing, choices=(*thing.choices, *choices))
        landmark = self._inner.thing()
        if landmark is None:
            return None
        beside = _BESIDE.get(choices[0].side) if choices == [Choice(choices[0].side)] else None
        inside = preposition in ("on", "at", "in") and _could_belong(thing, landmark)
        if inside or (not beside and lexicon.is_part(thing.name)):
            return within(replace(thing, choices=(*thing.choices, *choices)), landmark)
        # "At the back of the table" is on it, which no relation says.
        if not beside or (beside in ("behind", "in_front_of") and preposition in ("on", "at")):
            return None
        return _related(thing, beside, self._conjoined(landmark))

    def _relation(self, thing: Thing) -> Thing | None:
        wording = self.words.take(RELATIONS)
        if not wording:
            return None
        if RELATIONS[wording] == "between":
            return self._between(thing)
        by_doing = wording == "by" and (self.words.peek() in lexicon.GERUNDS or self.words.peek() == "hand")
        landmark = None if by_doing else self._inner.thing()
        # "By its handle" says how, and "by the light switch" says where.
        if landmark is None or (wording == "by" and _is_grip(landmark.name)):
            return None
        if wording == "on" and _is_mounted(thing, landmark):
            return within(thing, landmark)
        return _related(thing, RELATIONS[wording], self._conjoined(landmark))

    def _between(self, thing: Thing) -> Thing | None:
        first = replace(self._inner, paired=True).thing(counted=True)
        if first is None:
            return None
        plural = self.words.words[self.words.position - 1].endswith("s")
        second = self._inner.thing() if self.words.take(("and",)) else first if plural else None
        if second is None:
            return None
        return replace(thing, relations=(*thing.relations, Relation("between", (first, second))))

    def _inside(self, thing: Thing) -> Thing | None:
        """Reads "in the kitchen" or "(the drawer) in the desk". Other containment cannot be expressed."""
        whole = self._inner.thing() if self.words.take(GRAMMAR["within"]) else None
        if whole is None or whole.name == "corner":
            return None
        holds = lexicon.kind_of(whole.name) == "room" or thing.name == "tap" or lexicon.is_part(thing.name)
        return within(thing, whole) if holds else None

    def _room(self, thing: Thing) -> Thing | None:
        """Reads "(the door) to the kitchen", which says no more than "the kitchen door"."""
        room = read_nominal(self.words) if self.words.take(GRAMMAR["leading"]) else None
        is_room = room and lexicon.kind_of(room.name) == "room" and room == Thing(room.name)
        return thing if is_room and lexicon.kind_of(thing.name) == "door" else None

    def _having(self, thing: Thing) -> Thing | None:
        """Reads "with the TV on top", "that has a mirror above it", or "the table with the lamp"."""
        if not self.words.take(GRAMMAR["having"]):
            return None
        reader = replace(self._inner, held=True, paired=False, antecedent=None)
        first = reader.thing()
        if first is None:
            return None
        landmarks = reader._conjoined(first)
        self.words.skip(GRAMMAR["links"])
        kind = CONVERSES.get(self.words.take(CONVERSES))
        if not kind and lexicon.kind_of(thing.name) == "surface" and all(map(_could_stand_on_top, landmarks)):
            kind = "topped_by"
        return _related(thing, kind, landmarks) if kind else None

    def _attribute(self, thing: Thing) -> Thing | None:
        """Reads "that is red", "which is made of glass"."""
        self.words.take(("made of", "made from"))
        attribute = read_attribute(self.words)
        return merged(thing, attribute) if attribute else None

    def _conjoined(self, first: Thing) -> list[Thing]:
        """A landmark and those that "and" joins to it."""
        landmarks = [first]
        while True:
            mark = self.words.mark()
            joined = self.words.take(("and", ", and")) or (self.held and self.words.take((",",)))
            opens_clause = any(
                self.words.sees(group) for group in (lexicon.VERBS, GRAMMAR["openings"], SIDES)
            )
            landmark = self._inner.thing() if joined and not (opens_clause or self.paired) else None
            if landmark is None:
                self.words.rewind(mark)
                return landmarks
            landmarks.append(landmark)


def _could_stand_on_top(thing: Thing) -> bool:
    """Unlike the chairs or the drawers in "the table with ..."."""
    kind = lexicon.kind_of(thing.name)
    return kind not in (None, "element", "seat", *_FURNITURE) and not lexicon.is_part(thing.name)


def _is_grip(name: str) -> bool:
    is_panel = lexicon.kind_of(name) in ("door", "drawer", "quantity") or name == "shelf"
    return lexicon.is_part(name) and not is_panel and lexicon.element_of(name) != "switch"


def _is_mounted(part: Thing, landmark: Thing) -> bool:
    """Whether "on" names the whole, as in "the button on the oven", unlike "the radio knob on the desk"."""
    if not lexicon.is_part(part.name) or landmark.name in ("wall", "floor", "ceiling"):
        return False
    has_whole = part.whole and lexicon.kind_of(part.whole.name) and part.whole.name != landmark.name
    is_element = lexicon.kind_of(part.name) in ("element", "quantity")
    if part.whole and lexicon.kind_of(part.whole.name) in ("door", "drawer"):
        return True
    return not (has_whole and is_element and lexicon.kind_of(landmark.name) in _FURNITURE)


def _could_belong(part: Thing, landmark: Thing) -> bool:
    """Whether "on the left of the cabinet" is within the cabinet, and not beside it."""
    if part.whole:
        return part.whole.name == landmark.name
    kind = lexicon.kind_of(landmark.name)
    if lexicon.element_of(part.name):
        return lexicon.is_part(part.name) and lexicon.element_of(part.name) != "switch" and kind in _CARRIERS
    return lexicon.is_part(part.name) and kind in _FURNITURE


def _related(thing: Thing, kind: str, landmarks: list[Thing]) -> Thing:
    # Nothing stands on a drawer: in "the cabinet drawer with the TV on top", the cabinet carries it.
    if kind == "topped_by" and thing.whole and lexicon.kind_of(thing.name) in ("door", "drawer", "element"):
        return replace(thing, whole=_related(thing.whole, kind, landmarks))
    relations = (Relation(cast(RelationKind, kind), (landmark,)) for landmark in landmarks)
    return replace(thing, relations=(*thing.relations, *relations))
