"""What the graph asks the models about, unprompted."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike

from find3d_ros.models.text_cache import Vocabulary
from find3d_ros.ontology import NOUNS, noun

STANDING = tuple(name for name, row in NOUNS.items() if row.size)
"""The nouns that every box is scored for. A name must hold its own against all of them."""
FAMILIES = np.array([noun(name).family for name in STANDING])
OBJECTS = tuple(
    dict.fromkeys(
        row.family
        for row in map(noun, STANDING)
        if row.role in ("object", "storage") and row.family != "cabinet"
    )
)
"""The families that become nodes. Cabinets are found by their fronts."""
GRIPS = ("drawer handle", "door knob", "stove knob", "control panel", "light switch", "hinge", "cabinet door")
"""More phrasings for the detector, which help to tell elements apart."""
NAMES = (*STANDING, *GRIPS)
CAPTIONS = Vocabulary(noun(name).caption for name in NAMES)
_COLOURS = (
    *("black", "grey", "white", "beige", "brown", "pink", "orange", "red"),
    *("yellow", "green", "blue", "purple", "patterned"),
)
_MATERIALS = ("wooden", "painted", "metal", "glass", "plastic", "fabric", "leather", "ceramic")
_KINDS = (_MATERIALS, ("round", "square", "rectangular", "oval"), _COLOURS)
"""Qualities that rule one another out."""


def prompts(quality: str, name: str) -> list[str]:
    """The quality first, then others of its kind, or its absence."""
    rivals = next((kind for kind in _KINDS if quality in kind), ("plain", "normal"))
    return [f"a photo of a {word} {name}" for word in dict.fromkeys([quality, *rivals])]


def usual_prompts(names: Collection[str]) -> list[Vocabulary]:
    """The colours, then the materials, of each standing noun in these names' families."""
    families = {noun(name).family for name in names}
    kin = [name for name in STANDING if noun(name).family in families]
    return [Vocabulary(prompts(kind[0], name)) for kind in (_COLOURS, _MATERIALS) for name in kin]


def captions(names: Iterable[str]) -> list[str]:
    return [noun(name).caption for name in names]


def misfit(name: str, side: ArrayLike, is_cut: ArrayLike = False) -> np.ndarray:
    """The logarithm of how many times too long or too short a side is, for the name or for its like."""
    own = noun(name)
    kin = (noun(each).size for each in STANDING if noun(each).family == own.family)
    sizes = [own.size] if own.size and own.like else list(kin)
    shortest, longest = (np.min(sizes), np.max(sizes)) if sizes else (0.03, 2.5)
    side = np.maximum(side, 1e-3)
    return np.maximum(np.log(side / longest), np.log(shortest / side) * np.logical_not(is_cut)).clip(0)
