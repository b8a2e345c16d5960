"""The built-in parser: a small grammar of English commands and a lexicon of affordances."""

from find3d_ros.errors import InvalidRequest
from find3d_ros.tasks.commands import read_command
from find3d_ros.tasks.elements import Interpreter, TextEmbedder
from find3d_ros.tasks.lexicon import GRAMMAR
from find3d_ros.tasks.phrases import PhraseReader
from find3d_ros.tasks.task import Task, Thing
from find3d_ros.tasks.words import Words, split_words


def parse_task(text: str, embed: TextEmbedder | None = None) -> Task:
    """Reads a task such as "open the bottom drawer of the cabinet with the TV on top".

    Args:
        text: A command, a wish ("it is too dark") or a noun phrase ("the handle of the mug").
        embed: Tells what an unknown noun is like, and so how it is operated. It is not called for known
            nouns. Without it, the verb alone decides.

    Raises:
        InvalidRequest: The text is empty, too long, or names nothing to act on.
    """
    words = Words(split_words(text))
    command = read_command(words)
    return Interpreter(text, embed, words.unread).task(command)


def parse_thing(text: str) -> Thing:
    """Reads a noun phrase such as "the mug left of the laptop".

    Raises:
        InvalidRequest: The text is empty, too long or not wholly understood. A `Thing` has no place for
            unread phrases, and dropping one could select the wrong object.
    """
    words = Words(split_words(text))
    thing = PhraseReader(words).thing()
    if thing is None:
        raise InvalidRequest(f"{text!r} names no object; use a phrase such as 'the mug next to the laptop'.")
    words.skip({",", *GRAMMAR["asides"]})
    if words.peek():
        words.give_up(until=())
    if words.unread:
        raise InvalidRequest(
            f"Cannot use {words.unread[0]!r} in {text!r}; name a colour, size, side or neighbour instead."
        )
    return thing
