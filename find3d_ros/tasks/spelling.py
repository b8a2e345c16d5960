"""Typos and plurals. The English dictionary loads only when a word is outside the lexicon."""

from difflib import get_close_matches
from functools import cache

from spellchecker import SpellChecker

from find3d_ros.tasks.lexicon import NOUNS, WORDS

_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
_LONG_WORD = 8
"""Letters from which two slips are forgiven."""
_LONGEST_WORD = 16


@cache
def _english() -> SpellChecker:
    return SpellChecker(distance=1)


def stems(word: str) -> list[str]:
    """What a word could be the plural of."""
    if word.endswith(("ss", "us", "is")):
        return []
    return [word.removesuffix(plural) + ending for plural, ending in _PLURAL_ENDINGS if word.endswith(plural)]


def singular(word: str) -> str:
    if word in NOUNS:
        return word
    known = [stem for stem in stems(word) if stem in WORDS]
    return next(iter(known or [stem for stem in stems(word) if stem in _english()]), word)


def _is_known(word: str) -> bool:
    return word in WORDS or any(stem in NOUNS for stem in stems(word))


def corrected(word: str) -> str:
    """The lexicon's word that a typo was meant to be. Real words and far-off names are left alone."""
    checkable = word.isascii() and word.isalpha() and 3 <= len(word) <= _LONGEST_WORD
    if not checkable or _is_known(word) or word in _english():
        return word
    english = _english()
    nearby = english.edit_distance_1(word)
    if len(word) >= _LONG_WORD and not english.known(nearby):
        nearby.update(get_close_matches(word, WORDS, n=1, cutoff=0.8))
    # Typists rarely miss the first letter, whereas names often differ in just that: "xbox", "ipad".
    starts = (word[0], word[1] + word[0])
    candidates = sorted(near for near in nearby if near.startswith(starts) and _is_known(near))

    def likelihood(near: str) -> tuple[bool, bool, bool, int]:
        """Swapped letters are the likeliest slip, then a missed one."""
        return sorted(near) == sorted(word), len(near) > len(word), near in NOUNS, english[near]

    return max(candidates, key=likelihood, default=word)
