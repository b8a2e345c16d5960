"""Masks of an object's parts in a view, from a grid of clicks, as SAM's automatic mode finds them."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from scipy.spatial import KDTree

from find3d_ros.errors import InvalidRequest
from find3d_ros.models.regions import suppress
from find3d_ros.models.runtime import Runtime
from find3d_ros.models.segmenter import Encoded, TransformersSam
from find3d_ros.training.settings import LabelConfig

CROP_OVERLAP = 512 / 1500
MAX_BOX_OVERLAP = 0.7
STABILITY_OFFSET = 1.0
"""These three are the defaults of SAM's own generator."""
CLICKS_AT_ONCE = 32
WHOLE = 0.9
"""A mask over more than this share of the visible points is the object, and no part of it."""
MIN_ON_OBJECT = 0.2
"""A mask with less than this share of the object's density of points shows the background."""


class GridSam(TransformersSam):
    """Gives all three of SAM's answers to a click. The best one alone is mostly the whole object."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        if name.endswith(".pth"):
            raise InvalidRequest("Labelling takes SAM by hub name or folder, such as facebook/sam-vit-huge.")
        super().__init__(name, runtime)

    @torch.inference_mode()
    def candidates(
        self, encoded: Encoded, clicks: np.ndarray, min_quality: float, min_stability: float
    ) -> list[tuple[np.ndarray, float]]:
        """(H, W) bool masks with their quality, for (N, 2) clicks on a square image."""
        self._set_side(encoded.side)
        scaled = (clicks + 0.5) * encoded.side / encoded.shape[0] - 0.5
        points = torch.tensor(scaled, dtype=torch.float32, device=self._runtime.device)[None, :, None]
        logits, quality = (each.flatten(0, 2) for each in self._decode(None, points, *encoded.features))
        stability = (logits > STABILITY_OFFSET).sum((1, 2)) / (logits > -STABILITY_OFFSET).sum((1, 2))
        sure = (quality > min_quality) & (stability >= min_stability)
        masks = F.interpolate(logits[sure][:, None], encoded.shape, mode="bilinear")[:, 0] > 0
        return list(zip(masks.cpu().numpy(), quality[sure].tolist(), strict=True))


def propose(image: np.ndarray, pixels: np.ndarray, sam: GridSam, config: LabelConfig) -> list[np.ndarray]:
    """(S, S) bool masks, best first. `pixels` are the (N, 2) integer x and y of the points in view."""
    found = [
        (mask, quality)
        for crops in sorted({1, config.crops})
        for mask, quality in _candidates(image, pixels, sam, crops, config)
        if config.min_pixels <= np.count_nonzero(mask) <= config.max_share * mask.size
        and MIN_ON_OBJECT * mask.mean() < mask[pixels[:, 1], pixels[:, 0]].mean() <= WHOLE
    ]
    if not found:
        return []
    boxes = np.array([cv2.boundingRect(mask.view(np.uint8)) for mask, _ in found], np.float32)
    boxes[:, 2:] += boxes[:, :2]
    kept = suppress(boxes, np.array([quality for _, quality in found], np.float32), 0, MAX_BOX_OVERLAP)
    cleaned = (_large(~_large(~found[index][0], config.min_pixels), config.min_pixels) for index in kept)
    return [mask for mask in cleaned if mask.any()]


def _candidates(
    image: np.ndarray, pixels: np.ndarray, sam: GridSam, crops: int, config: LabelConfig
) -> Iterator[tuple[np.ndarray, float]]:
    """From `crops` by `crops` overlapping squares."""
    size = len(image)
    side = round(size * (1 + CROP_OVERLAP * (crops - 1) * 2 / crops) / crops)
    for left, top in itertools.product(np.linspace(0, size - side, crops).astype(int), repeat=2):
        window = np.s_[top : top + side, left : left + side]
        clicks = _clicks(pixels - (left, top), side, max(config.grid // crops, 1))
        if not len(clicks):
            continue
        encoded = sam.encode(image[window], config.segmenter_side)
        for start in range(0, len(clicks), CLICKS_AT_ONCE):
            some = clicks[start : start + CLICKS_AT_ONCE]
            for mask, quality in sam.candidates(encoded, some, config.min_quality, config.min_stability):
                if np.count_nonzero(mask) == np.count_nonzero(mask[1:-1, 1:-1]):  # Not cut by the crop.
                    whole = np.zeros((size, size), bool)
                    whole[window] = mask
                    yield whole, quality


def _clicks(pixels: np.ndarray, side: int, grid: int) -> np.ndarray:
    """Each node of the grid moves to the nearest point in its square, so thin parts are hit, and no void."""
    pixels = pixels[((pixels >= 0) & (pixels < side)).all(axis=1)]
    nodes = (np.indices((grid, grid)).reshape(2, -1).T + 0.5) * side / grid
    distances, rows = KDTree(pixels).query(nodes, p=np.inf)
    return pixels[rows[distances <= side / grid / 2]]


def _large(mask: np.ndarray, min_pixels: int) -> np.ndarray:
    """The mask without its small islands."""
    _, islands, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (stats[:, cv2.CC_STAT_AREA] >= min_pixels)[islands.astype(int)]
