"""The sentence around the noun phrases: politeness, the verb, its particle and its arguments."""

import re
from dataclasses import dataclass, replace

from find3d_ros.tasks import lexicon
from find3d_ros.tasks.lexicon import AFFORDANCES, GRAMMAR, VERBS
from find3d_ros.tasks.nouns import read_nominal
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
    r"(to|at|by|for) (\d\S*|max(imum)?|min(imum)?|low|medium|high|full|zero|the left|the right)"
    r"( degrees?| percent| minutes?| [cf])*(?= |$)|(left|right)$"
)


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
    verb = _read_verb(words)
    start = words.position
    command = Command(VERBS.get(verb, "use"), _read_patient(words))
    name = command.patient.name if command.patient else ""
    if verb and verb not in VERBS and not lexicon.element_of(name):
        words.unread.insert(0, verb)
    elif not verb and name and not lexicon.kind_of(name) and words.words[start] not in lexicon.DETERMINERS:
        # With no verb, article or noun that we know, this may not even be English.
        words.unread.insert(0, name)
    while words.peek():
        if words.take({",", *GRAMMAR["asides"]}):
            command = _resumed(words, command)
        elif longer := _read_argument(words, command):
            command = longer
        elif particle := _read_particle(words):
            action = VERBS.get(f"{verb} {particle}", command.action)
            command = _resumed(words, replace(command, action=action))
        else:
            words.give_up(until=(",", "using", "please"))
    return command


def _read_argument(words: Words, command: Command) -> Command | None:
    mark = words.mark()
    for rule in (_read_value, _read_place, _read_instrument, _read_purpose):
        if longer := rule(words, command):
            return longer
        words.rewind(mark)
    return None


def _read_opening(words: Words) -> None:
    """Passes the courtesies, notes a negation, and rewrites a wish as the command that fulfils it."""
    while not _rewrite_goal(words):
        if negation := words.take(GRAMMAR["negations"]):
            words.unread.append(negation)
        elif not (words.take({",", *GRAMMAR["openings"], *GRAMMAR["asides"]}) or _read_errand(words)):
            return


def _read_errand(words: Words) -> bool:
    """Passes "go to the kitchen and" or "in the kitchen,". Any place but a room may narrow the task."""
    mark = words.mark()
    place = read_nominal(words) if words.take({"in", *GRAMMAR["errands"]}) else None
    errand = words.since(mark[0])
    if place is None or not words.take((",", "and", ", and", "and then", ", then")):
        words.rewind(mark)
        return False
    if lexicon.kind_of(place.name) != "room":
        words.unread.append(errand)
    return True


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


def _read_verb(words: Words) -> str:
    """The verb, known or not, with any particle next to it. A bare noun phrase has none."""
    takes_object = words.peek(1) in lexicon.DETERMINERS - {"that"}
    has_particle = words.peek(1) in GRAMMAR["particles"]
    if words.peek() in lexicon.GERUNDS and (takes_object or has_particle):
        words.words[words.position] = lexicon.GERUNDS[words.peek()]
    if not takes_object and _opens_noun_phrase(words):
        return ""
    if verb := words.take(VERBS):
        words.take(("me", "us"))
        return verb
    start = words.position
    if has_particle and words.peek() not in lexicon.NOUNS and words.peek(2) in lexicon.DETERMINERS:
        words.position += 2
    elif takes_object and not words.sees(lexicon.DETERMINERS):
        words.position += 1
    verb = words.since(start)
    # "Switch the lamp off" has its particle still to come.
    return f"{verb} on" if f"{verb} on" in VERBS else verb


def _opens_noun_phrase(words: Words) -> bool:
    """True where the first word only looks like a verb: "light switch", "tap by the window"."""
    word = words.peek()
    if words.sees(VERBS) != word:
        return False
    stands_alone = words.peek(1) in ("", "of") or bool(words.sees(lexicon.RELATIONS, 1))
    return (
        " " in words.sees(lexicon.NOUNS) or word in lexicon.SIDES or (word in lexicon.NOUNS and stands_alone)
    )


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
    if (
        words.peek() in {"of", *lexicon.DETERMINERS, *lexicon.NOUNS, *lexicon.SIDES}
        or words.peek()[:1].isdigit()
    ):
        words.rewind(mark)
        return ""
    return particle


def _read_value(words: Words, command: Command) -> Command | None:
    """Reads "to 200 degrees", which says how far to go, not what to touch."""
    match = _VALUE.match(" ".join(words.words[words.position :]))
    if not match or command.action not in ("adjust", "turn", "start", "select"):
        return None
    if match.group().endswith(("left", "right")) and (
        command.action != "turn" or "of" in words.words[words.position :]
    ):
        return None
    words.position += len(match.group().split())
    return command


def _read_place(words: Words, command: Command) -> Command | None:
    if command.place or not words.take(_PLACES.get(command.action, ())):
        return None
    place = PhraseReader(words, command.patient).thing()
    return replace(command, place=place) if place else None


def _read_instrument(words: Words, command: Command) -> Command | None:
    marker = words.take((*GRAMMAR["instruments"], *(["from"] if command.action == "start" else [])))
    if not marker:
        return None
    if words.take(GRAMMAR["means"]):
        return command
    gesture = VERBS.get(_read_verb(words)) if words.peek() in lexicon.GERUNDS else None
    instrument = PhraseReader(words, command.patient).thing()
    if instrument is None or command.instrument:
        return None
    # "With the stickers" describes the object instead, in a way that no relation does.
    kind = lexicon.kind_of(instrument.name)
    is_means = kind in ("element", "piece") or "using" in marker or gesture
    is_device = command.action in ("start", "adjust") and kind in ("heater", "cooker")
    return replace(command, instrument=instrument, gesture=gesture) if is_means or is_device else None


def _read_purpose(words: Words, command: Command) -> Command | None:
    """Reads "(use the remote) to turn on the TV" or "(press the switch) for the fan"."""
    patient = command.patient
    marker = words.take({"to", "in order to", *GRAMMAR["serving"], "that controls", "which controls"})
    if not marker or patient is None or command.instrument:
        return None
    is_control = lexicon.element_of(patient.name) is not None
    if not marker.endswith("to"):
        served = PhraseReader(words).thing() if is_control else None
        return Command("use", served, patient, gesture=command.action) if served else None
    wish = _rewrite_goal(words)
    verb = _read_verb(words)
    purpose = _read_patient(words) if verb else None
    if wish and not is_control and command.action != "use":
        return command
    if verb not in VERBS or not (is_control or command.action == "use"):
        return None
    return Command(VERBS[verb], purpose, patient, gesture=command.action)
