"""The front of a noun phrase: determiner, modifiers and nouns, as in "the top left white cabinet door"."""

from dataclasses import replace

from find3d_ros.tasks import lexicon
from find3d_ros.tasks.lexicon import AFFORDANCES, COLOURS, GRAMMAR, ORDINALS, SIDES, SIZES
from find3d_ros.tasks.spelling import singular, stems
from find3d_ros.tasks.task import Choice, Thing
from find3d_ros.tasks.words import Words

_UNUSABLE = {*GRAMMAR["unusable"], *GRAMMAR["counts"]}
_MODIFIERS = {*SIDES, *ORDINALS, *COLOURS, *SIZES, *GRAMMAR["qualities"], *GRAMMAR["unusable"]}
_STOPS = {*lexicon.RELATIONS, *lexicon.DETERMINERS, *GRAMMAR["counts"]}.union(
    *(GRAMMAR[group] for group in ("stops", "links", "having", "within", "instruments", "asides", "pronouns"))
) - {"robot", "nearest"}
_ADJECTIVE_ENDINGS = (
    "ed",
    "ing",
    "ful",
    "ish",
    "ous",
    "less",
    "ic",
    "ical",
    "ky",
    "ty",
    "sy",
    "zy",
    "cy",
    "vy",
)


def read_nominal(words: Words, counted: bool = False) -> Thing | None:
    """Reads up to the head noun. The name is empty where there is none, as in "the left one".

    `counted` says that a number is expected, as after "between", and so narrows nothing.
    """
    mark = words.mark()
    indefinite = _read_determiners(words, counted)
    thing = _read_compound(words)
    while thing and thing.name and words.peek() == "'s":
        words.position += 1
        owned = _read_compound(words)
        if owned and lexicon.kind_of(thing.name) is None and not lexicon.is_part(owned.name):
            words.unread.append(f"{thing.name}'s")
            thing = owned
        elif owned:
            thing = within(owned, thing)
    if thing is None:
        words.rewind(mark)
        return None
    return replace(thing, any=indefinite)


def within(part: Thing, whole: Thing) -> Thing:
    """`part` as a part of `whole`. A room is no constraint, and a nameless part is the whole itself."""
    if lexicon.kind_of(whole.name) == "room":
        # In "the drawer in the kitchen next to the sink", it is the drawer that is next to the sink.
        return replace(part, relations=part.relations + whole.relations, choices=part.choices + whole.choices)
    if not part.name:
        return merged(whole, part)
    if part.whole is None:
        return replace(part, whole=whole)
    if part.whole.name == whole.name:
        return replace(part, whole=merged(whole, part.whole))
    if part.whole == Thing(part.whole.name) and lexicon.kind_of(part.whole.name) is None:
        # In "the espresso button of the coffee machine", the unknown word was a label after all.
        return replace(part, name=f"{part.whole.name} {part.name}", whole=whole)
    return replace(part, whole=within(part.whole, whole))


def merged(thing: Thing, more: Thing) -> Thing:
    """`thing`, narrowed by all that is said of `more`. A second colour or size becomes a quality."""
    pairs = ((thing.colour, more.colour), (thing.size, more.size))
    seconds = tuple(second for first, second in pairs if first and second and first != second)
    return replace(
        within(thing, more.whole) if more.whole else thing,
        colour=thing.colour or more.colour,
        size=thing.size or more.size,
        qualities=thing.qualities + more.qualities + seconds,
        choices=thing.choices + more.choices,
        relations=thing.relations + more.relations,
        any=thing.any or more.any,
    )


def read_attribute(words: Words) -> Thing | None:
    """One colour, size or quality, as a nameless thing."""
    shade = words.take(GRAMMAR["shades"]) if words.sees(COLOURS, 1) else ""
    if colour := words.take(COLOURS):
        words.take(GRAMMAR["colour_suffixes"])
        return Thing("", colour=COLOURS[colour], qualities=(shade,) if shade else ())
    if size := words.take(SIZES):
        return Thing("", size=SIZES[size])
    if quality := words.take(GRAMMAR["qualities"]):
        return Thing("", qualities=(quality,))
    return None


def read_choice(words: Words) -> Choice | None:
    """One pick among siblings: "left", "second", "second lowest", "second from the left", "top row"."""
    rank = ORDINALS.get(words.take(ORDINALS))
    side = None
    if rank and words.sees(("from", "from the")):
        mark = words.mark()
        words.take(("from", "from the"))
        if not (side := SIDES.get(words.take(SIDES))):
            words.rewind(mark)
    # "The second left drawer" is the second of the left ones, unlike "the second leftmost".
    elif not (rank and words.sees(SIDES) in ("left", "right", *GRAMMAR["sides"]["middle"])):
        side = SIDES.get(words.take(SIDES))
    if not (rank or side):
        return None
    line = lexicon.LINES.get(words.take(lexicon.LINES))
    return Choice(side or line or "unstated", rank or 1)


def _read_determiners(words: Words, counted: bool) -> bool:
    """Returns whether any match will do."""
    indefinite = False
    while True:
        start = words.position
        phrase = words.take(lexicon.DETERMINERS)
        if phrase in GRAMMAR["indefinite"]:
            indefinite = True
        elif phrase in GRAMMAR["universal"]:
            words.unread.append(phrase)
        elif not phrase:
            if not (words.peek() in GRAMMAR["counts"] or words.peek().isdigit()):
                return indefinite
            words.position += 1
            if not (counted or indefinite):
                words.unread.append(f"{words.since(start)} {words.peek()}".strip())


def _read_compound(words: Words) -> Thing | None:
    """Modifiers and nouns. Fresh modifiers start a part: "the white cabinet | top drawer"."""
    described, has_modifiers = _read_modifiers(words)
    nouns = _read_nouns(words)
    if not nouns:
        portion = words.take(GRAMMAR["portions"])
        return described if portion or (has_modifiers and words.peek() == "of") else None
    thing = _compose(nouns, described)
    words.take(GRAMMAR["portions"])
    mark = words.mark()
    if words.sees(_MODIFIERS) and not _ends_noun(words, 1) and (part := _read_compound(words)) and part.name:
        kind = lexicon.kind_of(thing.name)
        if kind is None:
            return _qualified(part, thing)
        if kind == "room" or lexicon.is_part(part.name):
            return within(part, thing)
    words.rewind(mark)
    return thing


def _qualified(thing: Thing, unknown: Thing) -> Thing:
    """An unknown word before a modifier is a whole before a part, and otherwise one more adjective."""
    if thing.choices and lexicon.is_part(thing.name):
        return within(thing, unknown)
    return merged(thing, replace(unknown, qualities=(*unknown.qualities, unknown.name)))


def _read_modifiers(words: Words) -> tuple[Thing, bool]:
    described, start = Thing(""), words.position
    while not _modifier_is_noun(words):
        if not words.sees(lexicon.RELATIONS).endswith(" to") and (word := words.take(_UNUSABLE)):
            words.unread.append(word)
        elif choice := read_choice(words):
            described = replace(described, choices=(*described.choices, choice))
        elif attribute := read_attribute(words):
            described = merged(described, attribute)
        elif _is_unknown_adjective(words):
            described = merged(described, Thing("", qualities=(words.peek(),)))
            words.position += 1
        elif words.position > start and _joins_modifiers(words, 0):
            if words.peek() == "or" or (words.peek() == "and" and words.sees({*SIDES, *ORDINALS}, 1)):
                words.unread.append(f"{words.since(start)} {words.peek()} {words.peek(1)}")
            words.position += 1
        else:
            break
    return described, words.position > start


def _modifier_is_noun(words: Words) -> bool:
    """True at "the glass", "the orange" and "the front door", but not at "the glass door"."""
    modifier = words.sees(_MODIFIERS)
    length = len(modifier.split())
    if _known_noun(words)[1] > max(length, 1):
        return True
    nominal = modifier in COLOURS or modifier in GRAMMAR["qualities"]
    return nominal and _ends_noun(words, length) and not _joins_modifiers(words, length)


def _joins_modifiers(words: Words, offset: int) -> bool:
    return words.peek(offset) in ("and", "or", ",") and bool(words.sees(_MODIFIERS, offset + 1))


def _is_unknown_adjective(words: Words) -> bool:
    word = words.peek()
    unknown = not _known_noun(words)[1] and word not in AFFORDANCES["functions"]
    return (
        unknown
        and word.endswith(_ADJECTIVE_ENDINGS)
        and not _ends_noun(words, 0)
        and not _ends_noun(words, 1)
    )


def _ends_noun(words: Words, offset: int) -> bool:
    word = words.peek(offset)
    if " " in words.sees(lexicon.NOUNS, offset):  # "The up button".
        return False
    return not word or word[0].isdigit() or bool(words.sees(_STOPS, offset))


def _known_noun(words: Words) -> tuple[str, int]:
    """The longest known noun ahead, in its canonical form, and how many words it spans."""
    for length in (4, 3, 2, 1):
        *leading, last = (words.peek(offset) for offset in range(length))
        for form in (last, *stems(last)):
            if (noun := " ".join([*leading, form])) in lexicon.NOUNS:
                return lexicon.SYNONYMS.get(noun, noun), length
    return "", 0


def _read_nouns(words: Words) -> list[str]:
    nouns: list[str] = []
    while not _ends_noun(words, 0):
        word = words.peek()
        noun, length = _known_noun(words)
        if length < 2 and (word in GRAMMAR["portions"] or (nouns and _follows_noun(words, known=bool(noun)))):
            break
        nouns += noun.split() if noun == "door knob" else [noun or word]
        words.position += length or 1
    if nouns and nouns[-1] not in lexicon.NOUNS:
        nouns[-1] = singular(nouns[-1])
    return nouns


def _follows_noun(words: Words, known: bool) -> bool:
    """Whether the next word starts something new after a noun: a modifier, participle or preposition."""
    word = words.peek()
    if words.peek(1) in ("the", "a", "an") or (word in GRAMMAR["shades"] and words.sees(COLOURS, 1)):
        return True
    if known:
        return word in _MODIFIERS and not _ends_noun(words, 1)
    return bool(words.sees(_MODIFIERS) or words.sees(GRAMMAR["particles"])) or word.endswith(
        ("ing", "ed", "ly")
    )


def _compose(nouns: list[str], described: Thing) -> Thing:
    """Splits a compound into a part and its wholes. The modifiers go to the head."""
    *leading, head = nouns
    leading = [noun for noun in leading if lexicon.kind_of(noun) != "room"]
    if not (lexicon.is_part(head) or (lexicon.element_of(head) and leading and leading[-1] in lexicon.KINDS)):
        return replace(described, name=" ".join([*leading, head]))
    while leading and leading[-1] in AFFORDANCES["functions"]:
        head = f"{leading.pop()} {head}"
    if not leading or leading == ["wall"]:
        return replace(described, name=head)
    # "The top drawer knob" is on the top drawer, whereas "the left stove knob" is the left knob.
    element = lexicon.element_of(head)
    on_panel = lexicon.kind_of(leading[-1]) in ("door", "drawer", "window")
    if (
        element
        and element not in AFFORDANCES["standalone"]
        and (on_panel or element not in AFFORDANCES["in_rows"])
    ):
        return Thing(head, whole=_compose(leading, described))
    return replace(described, name=head, whole=_compose(leading, Thing("")))
