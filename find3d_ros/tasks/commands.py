"""The sentence around the noun phrases: politeness, the verb, its particle and its arguments."""

import re
from dataclasses import dataclass, replace

from find3d_ros.tasks import lexicon
from find3d_ros.tasks.lexicon import AFFORDANCES, GRAMMAR, VERBS
from find3d_ros.tasks.phrases import PhraseReader
from find3d_ros.tasks.task import Thing
from find3d_ros.tasks.words import Words

_PLACES = {
    "plug": ("in", "into", "to", "in to", "at"),
    "unplug": ("from", "out of"),
    "pull": ("from", "out of"),
    "grasp": ("from", "out of", "in", "off"),
    "put": ("in", "into", "inside", "back in", "away in"),
}
"""The prepositions that bring in each action's second object."""

_VALUE = re.compile(
    r"(to|at|by|for) (\d\S*|max|maximum|min|minimum|low|medium|high|full|zero)( degrees?| percent| minutes?| [cf])*\b"
)
_GERUNDS = {
    stem + "ing": verb
    for verb in VERBS
    if " " not in verb
    for stem in (verb, verb.removesuffix("e"), verb + verb[-1])
}


@dataclass(frozen=True)
class Command:
    action: str
    """A key of `actions` in the lexicon."""
    patient: Thing | None = None
    """What is acted on."""
    instrument: Thing | None = None
    """What to do it with: "using the remote", "by its handle"."""
    place: Thing | None = None
    """The second object: "into the socket", "from the fridge"."""
    gesture: str | None = None
    """The action on the instrument, where one is named: "by pressing the button"."""


def read_command(words: Words) -> Command:
    """Reads all of `words`. What fits no rule goes to `words.unread`."""
    _read_opening(words)
    verb, unknown_verb = _read_verb(words)
    command = Command(VERBS.get(verb, "use"), _read_patient(words))
    if unknown_verb and not (command.patient and lexicon.element_of(command.patient.name)):
        words.unread.insert(0, unknown_verb)
    while words.peek():
        if words.take({",", *GRAMMAR["asides"]}):
            command = _resumed(words, command)
            continue
        mark = words.mark()
        for rule in (_read_value, _read_place, _read_instrument, _read_purpose):
            if longer := rule(words, command):
                command = longer
                break
            words.rewind(mark)
        else:
            if particle := _read_particle(words):
                command = _resumed(
                    words, replace(command, action=VERBS.get(f"{verb} {particle}", command.action))
                )
            else:
                words.give_up(until=(",", "using", "please"))
    return command


def _read_opening(words: Words) -> None:
    """Passes the courtesies, notes a negation, and rewrites a wish as the command that fulfils it."""
    while not _rewrite_goal(words):
        if negation := words.take(GRAMMAR["negations"]):
            words.unread.append(negation)
        elif words.peek(1) != "vacuum" and words.take({",", *GRAMMAR["openings"], *GRAMMAR["asides"]}):
            continue
        else:
            return


def _rewrite_goal(words: Words) -> bool:
    rest = " ".join(words.words[words.position :])
    for pattern, meaning in AFFORDANCES["goals"].items():
        if match := re.match(f"(?:{pattern})(?= |$)", rest):
            after = rest[match.end() :].split()
            # In "it is dark, turn on the lamp" the wish only gives the reason.
            follower = Words(after)
            follower.skip({",", "so", *GRAMMAR["openings"], *GRAMMAR["asides"]})
            if follower.sees(VERBS):
                words.words[words.position :] = after[follower.position :]
            elif after and after[0] in lexicon.NOUNS:
                continue
            else:
                words.words[words.position :] = meaning.split() + after
            return True
    return False


def _read_verb(words: Words) -> tuple[str, str]:
    """The known verb, or else the unknown one. A bare noun phrase has neither."""
    if words.peek() in _GERUNDS and (
        words.peek(1) in lexicon.DETERMINERS or words.peek(1) in GRAMMAR["particles"]
    ):
        words.words[words.position] = _GERUNDS[words.peek()]
    verb = words.sees(VERBS)
    # "Light switch", "tap next to the fridge" and "lower left drawer" open with a word that is also a verb.
    if verb and " " not in verb and words.peek(1) not in lexicon.DETERMINERS:
        starts_noun = " " in words.sees(lexicon.NOUNS) or verb in lexicon.SIDES
        if starts_noun or (
            (verb in lexicon.NOUNS and words.peek(1) in ("", "of")) or words.sees(lexicon.RELATIONS, 1)
        ):
            if verb in lexicon.NOUNS or starts_noun:
                return "", ""
    if verb:
        words.take(VERBS)
        words.take(("me", "us"))
        return verb, ""
    if words.peek() in ("switch", "power") and words.peek(1) in lexicon.DETERMINERS:
        words.position += 1
        return f"{words.words[words.position - 1]} on", ""
    length = 2 if words.peek(1) in GRAMMAR["particles"] and words.peek() not in lexicon.NOUNS else 1
    if not words.sees(lexicon.DETERMINERS) and words.peek(length) in lexicon.DETERMINERS - {"that"}:
        words.position += length
        return "", words.since(words.position - length)
    return "", ""


def _read_patient(words: Words) -> Thing | None:
    patient = PhraseReader(words).thing()
    if patient is None:
        words.take(AFFORDANCES["placeholders"])
    return patient


def _resumed(words: Words, command: Command) -> Command:
    """Reads on after an interruption, as in "turn the light on | in the kitchen"."""
    if command.patient is None or command.instrument or command.place:
        return command
    return replace(command, patient=PhraseReader(words).extended(command.patient))


def _read_particle(words: Words) -> str:
    """A particle after the object. "In" and "on" before a noun phrase are prepositions."""
    mark = words.mark()
    particle = words.take(GRAMMAR["particles"])
    if words.peek() in {"of", *lexicon.DETERMINERS, *lexicon.NOUNS} or words.peek()[:1].isdigit():
        words.rewind(mark)
        return ""
    return particle


def _read_value(words: Words, command: Command) -> Command | None:
    """ "To 200 degrees" says how far to go, not what to touch."""
    match = _VALUE.match(" ".join(words.words[words.position :]))
    if not match or command.action not in ("adjust", "turn", "start", "select"):
        return None
    words.position += len(match.group().split())
    return command


def _read_place(words: Words, command: Command) -> Command | None:
    if command.place or not words.take(_PLACES.get(command.action, ())):
        return None
    place = PhraseReader(words, command.patient).thing()
    return replace(command, place=place) if place else None


def _read_instrument(words: Words, command: Command) -> Command | None:
    markers = (*GRAMMAR["instruments"], "at", "from") if command.action == "start" else GRAMMAR["instruments"]
    marker = words.take(markers)
    if not marker:
        return None
    gesture = (
        VERBS[_read_verb(words)[0]]
        if words.peek() in _GERUNDS and words.peek(1) in lexicon.DETERMINERS
        else None
    )
    start = words.position
    instrument = PhraseReader(words, command.patient).thing()
    if instrument is None:
        return None
    if instrument.name in GRAMMAR["body_parts"] and words.words[start] in ("your", "one", "a", "the"):
        return command
    # "With the stickers" describes the object, in a way that no relation does.
    is_means = lexicon.kind_of(instrument.name) in ("element", "piece") or "using" in marker
    is_device = command.action in ("start", "adjust") and lexicon.kind_of(instrument.name) in (
        "heater",
        "cooker",
    )
    if command.instrument or not (is_means or is_device):
        return None
    return replace(command, instrument=instrument, gesture=gesture)


def _read_purpose(words: Words, command: Command) -> Command | None:
    """ "Use the remote to turn on the TV" and "press the switch for the fan" name the instrument first."""
    patient = command.patient
    marker = words.take({"to", "in order to", *GRAMMAR["serving"], "that controls", "which controls"})
    if not marker or patient is None or command.instrument:
        return None
    is_control = lexicon.element_of(patient.name) is not None
    if not marker.endswith("to"):
        served = PhraseReader(words).thing() if is_control else None
        return Command("use", served, patient, gesture=command.action) if served else None
    wish = _rewrite_goal(words)
    verb, _ = _read_verb(words)
    purpose = _read_patient(words) if verb else None
    if wish and not is_control:
        return command
    if not verb or not (is_control or command.action == "use"):
        return None
    return Command(VERBS[verb], purpose, patient, gesture=command.action)
