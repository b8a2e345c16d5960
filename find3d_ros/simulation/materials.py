"""Finishes, and the procedural textures that they are made of."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy.ndimage import fourier_gaussian

from find3d_ros.rendering import Material

Color = tuple[float, float, float]

COLOURS: dict[str, Color] = {
    "white": (0.93, 0.93, 0.91),
    "black": (0.17, 0.17, 0.18),
    "blue": (0.24, 0.40, 0.60),
    "green": (0.31, 0.50, 0.36),
    "red": (0.66, 0.19, 0.17),
    "yellow": (0.90, 0.74, 0.25),
    "brown": (0.62, 0.43, 0.27),
}
OAK: Color = (0.78, 0.63, 0.45)

STEEL = Material((0.82, 0.83, 0.85), gloss=0.85, metal=True)
BRASS = Material((0.88, 0.73, 0.42), gloss=0.8, metal=True)
IRON = Material((0.13, 0.13, 0.14), gloss=0.6)
WHITE = Material((0.94, 0.94, 0.93), gloss=0.35)
DARK = Material((0.07, 0.06, 0.06), gloss=0)


def noise(rng: Generator, blur: tuple[float, float], size: int = 512) -> np.ndarray:
    """(size, size) tileable noise of unit variance, blurred by so many pixels down and across."""
    spectrum = np.fft.rfft2(rng.standard_normal((size, size), np.float32))
    spectrum[0, 0] = 0
    field = np.fft.irfft2(fourier_gaussian(spectrum, blur, n=size))
    return field / field.std()


def wood(rng: Generator, color: Color, upright: bool = False) -> Material:
    grain = _grain(rng)
    return Material(color, _grey(grain.T if upright else grain), gloss=0.3)


def floorboards(rng: Generator, color: Color) -> Material:
    grain = _grain(rng)
    for board in np.split(grain, 8):
        board[:] = np.roll(board, rng.integers(512), axis=1) * rng.uniform(0.88, 1.02)
        board[0] *= 0.62
        board[:, rng.integers(512)] *= 0.72
    return Material(color, _grey(grain), gloss=0.3)


def paint(rng: Generator, color: Color, gloss: float = 0.3) -> Material:
    return Material(color, _grey(0.98 + 0.004 * noise(rng, (20, 20), 128)), gloss=gloss)


def fabric(rng: Generator, color: Color) -> Material:
    weave = 0.03 * noise(rng, (0.5, 1.5)) + 0.03 * noise(rng, (1.5, 0.5)) + 0.012 * noise(rng, (25, 25))
    return Material(color, _grey(0.9 + weave), gloss=0)


def finish(rng: Generator, colour: str) -> Material:
    """What furniture of a named colour is made of: brown is wood, and the rest is paint."""
    return wood(rng, COLOURS[colour]) if colour == "brown" else paint(rng, COLOURS[colour])


def landscape(rng: Generator, sky: Color, land: Color) -> np.ndarray:
    """(256, 256, 3) uint8: hills that fade into a hazy sky."""
    down, haze = np.linspace(0, 1, 256)[:, None, None], np.array([0.98, 0.88, 0.76])
    image = sky + (haze - sky) * np.minimum(2 * down, 1) + 0.025 * noise(rng, (4, 20), 256)[..., None]
    for depth in (0.35, 0.6, 0.8, 1.0):
        ridge = 0.24 + 0.56 * depth + 0.05 * noise(rng, (1, 16), 256)[0] + 0.006 * noise(rng, (1, 2), 256)[0]
        hill = haze + (land - haze) * depth + 0.015 * noise(rng, (1.5, 2), 256)[..., None]
        image = np.where(down > ridge[:, None], hill, image)
    return cv2.GaussianBlur((255 * image.clip(0, 1)).astype(np.uint8), (3, 3), 0)


def _grain(rng: Generator) -> np.ndarray:
    rings = np.sin(7 * noise(rng, (16, 130)))
    return 0.9 + 0.028 * rings + 0.025 * noise(rng, (0.6, 14)) + 0.02 * noise(rng, (6, 70))


def _grey(shade: np.ndarray) -> np.ndarray:
    return np.dstack([np.round(255 * shade.clip(0, 1)).astype(np.uint8)] * 3)
