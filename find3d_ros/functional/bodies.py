"""Whatever a noun phrase can refer to, in the one form that relations and choices work on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from find3d_ros.functional.instances import Instance
from find3d_ros.functional.mounting import Panel
from find3d_ros.functional.views import Crop


@dataclass(frozen=True, eq=False)
class Body:
    name: str
    points: np.ndarray
    """(N, 3) rough samples of the space that it takes up."""
    toward_viewer: np.ndarray
    """Level unit vector out of its front, or else towards where it was seen from."""
    crops: tuple[Crop, ...]
    """Photos of it, best first."""
    verify: Callable[[], float]
    """Gives `belief`. It runs a model, so only bodies that could be the answer are asked."""
    surface: Callable[[], tuple[Crop, np.ndarray]]
    """A photo and (N, 2) pixels of its keyframe that show the body's own colour."""
    instance: Instance | None = None
    """For an object that the detector found whole."""
    panel: Panel | None = None
    """For furniture, which is found by its front."""
    slices: tuple["Body", ...] = ()
    """For a run of cabinets, which is next to or under whatever one of these is."""

    @cached_property
    def belief(self) -> float:
        """0 to 1: how sure it is that this is what `name` says."""
        return self.verify()

    @cached_property
    def center(self) -> np.ndarray:
        return self.instance.center if self.instance else self.points.mean(axis=0)

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.points - self.center, axis=1).max())

    @cached_property
    def paint(self) -> np.ndarray:
        """(N, 3) colours of its `surface`, with the photo's white at 1."""
        crop, pixels = self.surface()
        image = crop.keyframe.color()
        columns, rows = np.clip(pixels.round(), 0, np.array(image.shape[1::-1]) - 1).astype(int).T
        return image[rows, columns] / max(150.0, float(np.percentile(image[::8, ::8].max(axis=2), 95)))

    def span(self, direction: np.ndarray) -> tuple[float, float]:
        """Its lowest and highest coordinate along a unit vector, but for a few stray samples."""
        along = np.sort(self.points @ direction)
        stray = len(along) // 30
        return float(along[stray]), float(along[-1 - stray])


@dataclass(frozen=True, eq=False)
class Match:
    body: Body
    fit: float
    """0 to 1: how well the body meets the phrase's constraints."""


def ramp(value: float, zero: float, one: float) -> float:
    """0 at and beyond `zero`, 1 at and beyond `one`, linear between: a threshold with a soft edge."""
    return min(1.0, max(0.0, float((value - zero) / (one - zero))))


def level(vector: np.ndarray, up: np.ndarray) -> np.ndarray:
    """(..., 3) vectors without their vertical part."""
    return vector - (vector @ up)[..., None] * up
