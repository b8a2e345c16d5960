"""Text to a sequence of plain words, and a cursor to read them with."""

import re
import unicodedata
from collections.abc import Container

from find3d_ros.errors import InvalidRequest
from find3d_ros.tasks.spelling import corrected
from find3d_ros.tasks.task import MAX_TASK_LENGTH

LONGEST_PHRASE = 5
"""Words in the longest entry of the lexicon."""

_REWRITES = (
    (r"[‘’ʼ`]", "'"),
    (r"\b(can'?t|cannot)\b", "can not"),
    (r"\bdont\b", "do not"),
    (r"n't\b", " not"),
    (r"\b(it|that|where|there)'s\b", r"\1 is"),
    (r"\blet's\b", "let us"),
    (r"\bi'm\b", "i am"),
    (r"\bi'd\b", "i would"),
    (r"(?<!\S)'([^']+)'(?!\w)", r"\1"),
    (r"(?<=s)'(?=\s)", "'s"),
    (r"&", " and "),
    (r"/", " or "),
    (r"#", " number "),
    (r"[;:!?()]|\.(?!\d)", ","),
)


def check_text(text: str) -> None:
    """Raises InvalidRequest unless the text has words, and few enough."""
    if len(text) > MAX_TASK_LENGTH:
        raise InvalidRequest(
            f"The text has {len(text)} characters; shorten it to {MAX_TASK_LENGTH} or fewer."
        )
    if not any(character.isalpha() for character in text):
        raise InvalidRequest("The text has no words; say what to find, such as 'open the top drawer'.")


def split_words(text: str) -> list[str]:
    """Lower-case words, spelt correctly. A possessive becomes "'s", and any pause a comma."""
    check_text(text)
    text = unicodedata.normalize("NFKC", text).lower()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return [corrected(word) for word in re.findall(r"'s\b|,|\d+\.\d+|[^\W_]+", text)]


class Words:
    """A position in a list of words, with the phrases that were passed over unread."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.position = 0
        self.unread: list[str] = []

    def peek(self, offset: int = 0) -> str:
        """A word ahead, or "" past the end."""
        return "".join(self.words[self.position + offset : self.position + offset + 1])

    def sees(self, phrases: Container[str], offset: int = 0) -> str:
        """The longest of `phrases` that comes next, or ""."""
        ahead = self.words[self.position + offset :][:LONGEST_PHRASE]
        candidates = (" ".join(ahead[:length]) for length in range(len(ahead), 0, -1))
        return next((phrase for phrase in candidates if phrase in phrases), "")

    def take(self, phrases: Container[str]) -> str:
        """As `sees`, and moves past the phrase."""
        phrase = self.sees(phrases)
        self.position += len(phrase.split())
        return phrase

    def skip(self, phrases: Container[str]) -> None:
        while self.take(phrases):
            pass

    def mark(self) -> tuple[int, int]:
        return self.position, len(self.unread)

    def rewind(self, mark: tuple[int, int]) -> None:
        self.position = mark[0]
        del self.unread[mark[1] :]

    def since(self, position: int) -> str:
        return " ".join(self.words[position : self.position]).replace(" 's", "'s")

    def give_up(self, until: Container[str] = (",",)) -> None:
        """Records the words from here to the next of `until` as unread."""
        start = self.position
        self.position += 1
        while self.peek() and not self.sees(until):
            self.position += 1
        self.unread.append(self.since(start))
