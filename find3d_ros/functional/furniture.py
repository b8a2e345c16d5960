"""Pieces of furniture, as the fronts that share one flat face.

A detector's box takes a whole kitchen for one cabinet. Depth is better at this: a face ends where the
cameras see past its plane.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from find3d_ros.functional.bodies import Body, ramp
from find3d_ros.functional.detection import second_opinion
from find3d_ros.functional.fronts import Front
from find3d_ros.functional.looks import Looks
from find3d_ros.functional.mounting import Panel
from find3d_ros.functional.sightings import GRID
from find3d_ros.functional.survey import Survey
from find3d_ros.functional.views import Crop, box_of

STEP, REACH = 0.025, 3.0
MAX_UNSEEN = 0.6
"""Metres of a face that may be hidden or without depth before it is taken to have ended."""
DEPTH = 0.5
"""Metres from front to back, which no camera sees. Typical of furniture."""
_SHAPES = {"nightstand": (0.0, 0.95, 0.9), "wardrobe": (1.3, 9.0, 9.0), "closet": (1.3, 9.0, 9.0)}
"""Least height, greatest height and greatest width of what goes by these names."""


@dataclass(frozen=True, eq=False)
class Furniture:
    body: Body
    fronts: tuple[Front, ...]
    face: np.ndarray
    """Left, bottom, right and top on the body's panel."""

    @property
    def width(self) -> float:
        return float(self.face[2] - self.face[0])

    def goes_by(self, name: str) -> float:
        lowest, tallest, widest = _SHAPES.get(name, (0.0, 9.0, 99.0))
        height = self.face[3] - self.face[1]
        fits = ramp(height, lowest - 0.3, lowest), ramp(height, tallest + 0.3, tallest)
        return min(*fits, ramp(self.width, widest + 0.3, widest))

    def column(self, front: Front) -> Body:
        """The slice of it that one front is in."""
        panel = self.body.panel
        assert panel is not None
        x, half = panel.coordinates(front.center)[0], max(0.1, front.size[0] / 2)
        face = np.array([x - half, self.face[1], x + half, self.face[3]])
        body = self.body
        return Body(
            body.name, _block(panel, face), panel.normal, body.crops, body.verify, partial(_paint, front)
        )


def find_furniture(fronts: Sequence[Front], survey: Survey, looks: Looks) -> list[Furniture]:
    faces = [_face(front) for front in fronts]
    joins = np.array(
        [[_reaches(a, face, b, other) for b, other in zip(fronts, faces)] for a, face in zip(fronts, faces)]
    )
    count, labels = connected_components(joins & joins.T) if fronts else (0, [])
    pieces = []
    for label in range(count):
        members = np.flatnonzero(labels == label)
        first = fronts[members[0]]
        corners = [first.panel.coordinates(fronts[i].panel.points(faces[i].reshape(2, 2))) for i in members]
        low, high = np.array(corners)[..., :2].transpose(1, 0, 2)
        face = np.array([low[:, 0].min(), np.median(low[:, 1]), high[:, 0].max(), np.median(high[:, 1])])
        crops = tuple(_photo(first, face, keyframe_rank) for keyframe_rank in range(min(2, len(first.views))))
        verify = partial(_belief, crops, first.strength, looks)
        body = Body(
            "cabinet",
            _block(first.panel, face),
            first.panel.normal,
            crops,
            verify,
            partial(_paint, first),
            panel=first.panel,
        )
        pieces.append(Furniture(body, tuple(fronts[i] for i in members), face))
    return pieces


def _face(front: Front) -> np.ndarray:
    """How far the plane goes on to the left of, below, to the right of and above the handle."""
    panel, distances = front.panel, np.arange(1, REACH / STEP) * STEP
    directions = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
    points = panel.points(directions[:, None] * distances[:, None])
    on, past = np.zeros((2, 4, len(distances)))
    for keyframe in front.views[:10]:
        pixels, depths = keyframe.project(points)
        ahead = panel.coordinates(keyframe.unproject(pixels))[..., 2]
        tolerance = 0.03 + 0.004 * depths**2 + 0.025 * distances
        on += np.abs(ahead) < tolerance
        past += ahead < -1.5 * tolerance
    reaches = []
    for is_on, is_past in zip(on > past, past > on, strict=True):
        seen = np.append(0.0, distances[is_on & (np.cumsum(is_past) == 0)])
        reaches.append(seen[np.argmax(np.diff(seen, append=np.inf) > MAX_UNSEEN)])
    return np.maximum(reaches, 0.04) * (-1, -1, 1, 1)


def _reaches(front: Front, face: np.ndarray, other: Front, other_face: np.ndarray) -> bool:
    """Whether the other handle is on this face, in a part that is as high as this one."""
    x, y, ahead = front.panel.coordinates(other.panel.origin)
    coplanar = front.panel.normal @ other.panel.normal > 0.93 and abs(ahead) < 0.06 + 0.05 * abs(x)
    within = face[0] - 0.05 < x < face[2] + 0.05 and face[1] - 0.05 < y < face[3] + 0.05
    return bool(
        coplanar and within and abs(y + other_face[3] - face[3]) < max(0.2, 0.5 * min(face[3], other_face[3]))
    )


def _block(panel: Panel, face: np.ndarray) -> np.ndarray:
    x, y = (np.linspace(low, high, 3 + int((high - low) / 0.15)) for low, high in (face[::2], face[1::2]))
    front = panel.points(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    return np.concatenate([front - behind * panel.normal for behind in (0, DEPTH / 2, DEPTH)])


def _photo(front: Front, face: np.ndarray, rank: int) -> Crop:
    near = np.clip(face, -0.9, 0.9)
    points = front.panel.points((near[:2] + near[2:]) / 2 + 1.2 * GRID * (near[2:] - near[:2]))
    keyframe = front.views[rank]
    return Crop.around(keyframe, box_of(keyframe, np.vstack([points, front.panel.origin]))[0], 1.15, 96)


def _paint(front: Front) -> tuple[Crop, np.ndarray]:
    """Pixels just around a handle."""
    element, keyframe = front.elements[0], front.views[0]
    ring = GRID[np.abs(GRID).max(axis=1) > 0.4] * (1.2 * element.extent + 0.08)
    pixels, _ = keyframe.project(element.panel.points(ring))
    return Crop.around(keyframe, np.tile(keyframe.project(element.center)[0], 2), 1), pixels


def _belief(crops: Sequence[Crop], strength: float, looks: Looks) -> float:
    opinions: list[float] = []
    for crop in crops:
        opinions.append(second_opinion("cabinet", crop, looks))
        odds = min(np.mean(opinions), 3.0) + 0.5 + 1.5 * np.log(min(strength, 0.15) / 0.1)
        if abs(odds) > 1.5:
            break
    return float(expit(odds))
