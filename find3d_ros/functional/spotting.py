"""Element boxes in one image, without depth."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit

from find3d_ros.functional.views import Window
from find3d_ros.functional.vocabulary import alike, prompt
from find3d_ros.models.detector import Detector
from find3d_ros.models.regions import Regions, area, intersection, overlap, suppress

MAX_OVERLAP = 0.4
TILE = 0.6
"""Of an image's sides. Four such tiles overlap enough to show every element whole in one."""
_PHRASINGS = {
    "handle": ("handle", "drawer handle", "knob"),
    "knob": ("knob", "dial"),
    "dial": ("dial", "knob"),
    "lever": ("lever", "handle"),
    "latch": ("latch", "handle"),
    "switch": ("switch", "button"),
}
"""Text cannot tell a knob from a bar, so a task's "handle" is either."""
_LOOKALIKES = ("drawer", "tap", "socket", "light switch", "mug", "shelf", "chair")


@dataclass(frozen=True, eq=False)
class Spots:
    boxes: np.ndarray
    scores: np.ndarray
    features: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Spots":
        return Spots(self.boxes[rows], self.scores[rows], self.features[rows])


def element_scores(kind: str, scores_for: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    """The mean score of a kind's phrasings, less for boxes that are better explained as something else.

    `scores_for` gives the detector's (names, P) scores.
    """
    own = list(_PHRASINGS.get(kind, dict.fromkeys([kind, kind.split()[-1]])))
    scores = scores_for(own + [name for name in _LOOKALIKES if not alike(kind, name)])
    mean, rival = scores[: len(own)].mean(axis=0), scores[len(own) :].max(axis=0)
    return 1.5 * mean**2 / (mean + rival + 1e-9)  # The factor gives a clear element about its own score.


def spot(kind: str, regions: Regions, detector: Detector, min_score: float) -> Spots:
    scores = element_scores(
        kind, lambda names: expit(regions.logits(detector.embed(list(map(prompt, names))))).T
    )
    return Spots(regions.boxes, scores, regions.features)[
        suppress(regions.boxes, scores, min_score, MAX_OVERLAP)
    ]


def spot_closely(
    kind: str, whole: Window, regions_in: Callable[[Window], Regions], detector: Detector, min_score: float
) -> Spots:
    """Looks at a window and at four tiles of it. A box's score is the mean over the looks that covered it."""
    looks = {}
    for window in (whole, *_tiles(whole)):
        spots = spot(kind, regions_in(window), detector, min_score / 4)
        spots = Spots(spots.boxes + window.offset, spots.scores, spots.features)
        margins = (spots.boxes - window.box) * (1, 1, -1, -1)
        looks[window] = spots[
            ~((margins < 3) & (window.box != whole.box)).any(axis=1)
        ]  # Cut by a tile's edge.
    every = Spots(
        *map(np.concatenate, zip(*((s.boxes, s.scores, s.features) for s in looks.values()), strict=True))
    )
    found = _distinct(every)
    total, covered = np.zeros((2, len(found.boxes)))
    for window, spots in looks.items():
        inside = ((found.boxes - window.box) * (1, 1, -1, -1) > -1).all(axis=1)
        total += inside * ((overlap(found.boxes, spots.boxes) > 0.3) * spots.scores).max(axis=1, initial=0)
        covered += inside
    scores = total / np.maximum(covered, 1)
    return Spots(found.boxes, scores, found.features)[scores > min_score]


def _tiles(whole: Window) -> list[Window]:
    height, width = (round(TILE * side) for side in whole.shape)
    corners = product((whole.left, whole.right - width), (whole.top, whole.bottom - height))
    return [Window(left, top, left + width, top + height) for left, top in corners]


def _distinct(spots: Spots) -> Spots:
    """Without the boxes that lie half inside a better one, or have half of one inside."""
    sizes = np.maximum(area(spots.boxes), 1e-6)
    nested = intersection(spots.boxes, spots.boxes) > 0.5 * np.minimum.outer(sizes, sizes)
    kept: list[int] = []
    for index in np.argsort(-spots.scores).tolist():
        if not nested[index, kept].any():
            kept.append(index)
    return spots[np.array(kept, int)]
