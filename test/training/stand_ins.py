"""Stand-ins for the data engine's models. Ray's workers import them too."""

import zlib

import numpy as np

from find3d_ros.config import ModelConfig
from find3d_ros.training.labelling.engine import Engine
from find3d_ros.training.settings import LabelConfig

CONFIG = LabelConfig(points=2000, views=4, grid=8, crops=1)


class Words:
    """For SigLIP's text tower: an unrelated direction for each first word."""

    def texts(self, prompts):
        seeds = [zlib.crc32(prompt.split()[0].encode()) for prompt in prompts]
        vectors = np.float32([np.random.default_rng(seed).normal(size=768) for seed in seeds])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def red(image):
    return image[..., 0] > 1.6 * image[..., 1].astype(float) + 20


class RedSam:
    """Offers what is red, and the whole object."""

    def encode(self, image, side):
        return image

    def candidates(self, image, clicks, min_quality, min_stability):
        return [(red(image), 0.9), ((image != image[0, 0]).any(axis=2), 0.99)]


class KnobNamer:
    def up(self, studio, axes, category):
        return axes[:, np.abs(axes[2]).argmax()]

    def names(self, image, masks, category):
        return ["knob"] * len(masks)


def engine():
    made = Engine(CONFIG, ModelConfig(device="cpu"))
    made.sam, made.embedder, made.namer = RedSam(), Words(), KnobNamer()
    return made
