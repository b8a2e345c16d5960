"""How well a node has a colour, a size or another visible quality, from 0 to 1."""

from collections.abc import Sequence

import cv2
import numpy as np

from find3d_ros.graph.calibration import ramp
from find3d_ros.graph.nodes import Node, SceneGraph
from find3d_ros.graph.vocabulary import prompts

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
_SHADES = {
    "dark": (0.75, 0.35),
    "deep": (0.9, 0.45),
    "light": (0.3, 0.6),
    "pale": (0.3, 0.6),
    "bright": (0.3, 0.6),
}
"""The brightness at which each fits not at all, and fully."""


def likeness(graph: SceneGraph, nodes: Sequence[Node], texts: Sequence[str]) -> np.ndarray:
    """By the embedder: the odds of the first text against the best of them all."""
    embeddings = np.array([graph.appearances[node].embedding for node in nodes])
    logits = embeddings @ np.array([graph.texts[text] for text in texts]).T
    return np.exp(logits[:, 0] - logits.max(axis=1))


def quality_fits(graph: SceneGraph, nodes: Sequence[Node], quality: str, name: str) -> np.ndarray:
    if quality in ("open", "closed") and all(node.joint for node in nodes):
        is_open = np.array([bool(node.joint and node.joint.position) for node in nodes], float)
        return is_open if quality == "open" else 1 - is_open
    if quality in _SHADES:
        brightness = [np.median(graph.appearances[node].paint.max(axis=1)) for node in nodes]
        return ramp(brightness, *_SHADES[quality])
    fits = likeness(graph, nodes, prompts(quality, name)) ** 0.5
    if quality == "wooden":  # Painted wood is wooden too, but bare wood is what people mean first.
        woods = [colour_fits(graph, nodes, each) for each in ("brown", "beige", "orange", "red", "black")]
        fits *= 0.2 + 0.8 * np.max(woods, axis=0)
    return fits


def colour_fits(graph: SceneGraph, nodes: Sequence[Node], colour: str) -> np.ndarray:
    """By the pixels."""
    shares = colour_membership(np.concatenate([graph.appearances[node].paint for node in nodes]), colour)
    return ramp(shares.reshape(len(nodes), -1).mean(axis=1), 0.0, 0.7)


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


def size_fits(sizes: np.ndarray, weights: np.ndarray, size: str) -> np.ndarray:
    """Sizes are relative: the tall cabinet is the tallest of the likely cabinets. `sizes` are (N, 2)."""
    widths, heights = np.maximum(sizes, 0.01).T
    sides = {"tall": heights, "short": heights, "wide": widths, "narrow": widths}
    measure = sides.get(size, (heights * widths) ** 0.5)
    measure = measure ** (1 if size in ("tall", "wide", "large") else -1)
    return 0.05 + 0.95 * ramp(measure / measure[weights >= 0.5 * weights.max()].max(), 0.55, 0.9)


def _within(values: np.ndarray, bounds: tuple[float, float], softness: float) -> np.ndarray:
    return np.clip(1 - np.maximum(bounds[0] - values, values - bounds[1]) / softness, 0, 1)
