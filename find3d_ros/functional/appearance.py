"""How well a body fits a colour, a size or another visible quality, from 0 to 1."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import softmax

from find3d_ros.functional.bodies import Body, ramp
from find3d_ros.functional.looks import Looks
from find3d_ros.tasks.task import Thing

_HUES = {
    "red": (-25, 12),
    "orange": (18, 38),
    "yellow": (42, 65),
    "green": (75, 165),
    "blue": (185, 250),
    "purple": (265, 300),
    "pink": (305, 355),
    "brown": (12, 42),
    "beige": (20, 55),
}
"""Degrees."""
_TONES = {
    "black": ((0.0, 1.0), (0.0, 0.25)),
    "grey": ((0.0, 0.14), (0.28, 0.72)),
    "white": ((0.0, 0.14), (0.75, 2.0)),
    "beige": ((0.14, 0.36), (0.55, 2.0)),
    "brown": ((0.28, 0.9), (0.15, 0.85)),
    "pink": ((0.15, 0.6), (0.65, 2.0)),
    "orange": ((0.65, 1.0), (0.75, 2.0)),
    "red": ((0.45, 1.0), (0.2, 2.0)),
}
"""Ranges of saturation, and of brightness relative to the photo's white."""
_MATERIALS = ("wooden", "painted", "metal", "glass", "plastic", "fabric", "leather", "ceramic")
_SHAPES = ("round", "square", "rectangular", "oval")


def attribute_fits(bodies: Sequence[Body], thing: Thing, looks: Looks, up: np.ndarray) -> np.ndarray:
    """How well each body has all of a phrase's colour, size and qualities."""
    fits = np.array(size_fits(bodies, thing.size, up)) if thing.size else np.ones(len(bodies))
    if thing.colour:
        fits *= [colour_fit(body, thing.colour) for body in bodies]
    for quality in thing.qualities:
        fits *= [quality_fit(body, quality, looks) for body in bodies]
    return fits


def colour_fit(body: Body, colour: str) -> float:
    return ramp(float(colour_membership(body.paint, colour).mean()), 0.1, 0.85)


def colour_membership(rgb: np.ndarray, colour: str) -> np.ndarray:
    """How well each of (N, 3) colours, with white at 1, goes by a name."""
    hue, saturation, value = cv2.cvtColor(rgb[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0].T
    saturations, values = _TONES.get(colour, ((0.22, 1.0), (0.18, 2.0)))
    fit = _within(saturation, saturations, 0.12) * _within(value, values, 0.17)
    if colour in _HUES:
        middle = np.mean(_HUES[colour])
        fit *= _within((hue - middle + 180) % 360 - 180 + middle, _HUES[colour], 14)
    if colour == "black":  # A dark red is not black, but in a truly dark pixel saturation is noise.
        fit *= _within(saturation * value, (0.0, 0.08), 0.08)
    return fit


def quality_fit(body: Body, quality: str, looks: Looks) -> float:
    """Asks the embedder for the quality against others of its kind, or against its absence."""
    rivals: Sequence[str] = next(
        (kind for kind in (_MATERIALS, _SHAPES) if quality in kind), ("plain", "normal")
    )
    if (
        quality in _HUES or quality in _TONES
    ):  # Pixels settle the hue, but a flowered mug is mostly white too.
        rivals = ("patterned",)
    words = [quality, *(word for word in rivals if word != quality)]
    shares = softmax(looks.likeness(body.crops[0], [f"a photo of a {word} {body.name}" for word in words]))
    fit = ramp(float(np.log(shares[0] / shares[1:].max() + 1e-9)), -2.0, 0.5)
    if quality == "wooden":  # Painted wood is wooden too, but bare wood is what people mean first.
        fit *= 0.6 + 0.4 * max(colour_fit(body, "brown"), colour_fit(body, "beige"))
    return fit


def size_fits(bodies: Sequence[Body], size: str, up: np.ndarray) -> list[float]:
    """Sizes are relative: the tall cabinet is the tallest of the cabinets."""
    heights = np.array([np.ptp(body.span(up)) for body in bodies])
    widths = np.array([np.ptp(body.span(np.cross(up, body.toward_viewer))) for body in bodies])
    measure = {"tall": heights, "short": heights, "wide": widths, "narrow": widths}.get(
        size, (heights * widths) ** 0.5
    )
    measure = np.maximum(measure, 0.01) ** (1 if size in ("tall", "wide", "large") else -1)
    return [ramp(share, 0.6, 0.95) for share in measure / measure.max()]


def _within(values: np.ndarray, bounds: tuple[float, float], softness: float) -> np.ndarray:
    return np.clip(1 - np.maximum(bounds[0] - values, values - bounds[1]) / softness, 0, 1)
