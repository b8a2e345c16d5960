"""The costly looks at crops of keyframes. Each is kept, so that a second query pays nothing for it."""

from collections.abc import Sequence

import numpy as np

from find3d_ros.functional.views import Crop
from find3d_ros.models.regions import Regions
from find3d_ros.models.suite import Models
from find3d_ros.recent import Recent

MASK_SIDE = 256
"""Pixels. An element's crop is smaller than this, so SAM's full 1024 would only enlarge it further."""


class Looks:
    def __init__(self, models: Models) -> None:
        self.models = models
        self._regions: Recent[Regions] = Recent(128)
        self._embeddings: Recent[np.ndarray] = Recent(4096)
        self._masks: Recent[tuple[np.ndarray, float]] = Recent(512)

    def regions(self, crop: Crop) -> Regions:
        """The detector's candidates in a zoomed view, in the crop's pixels."""
        return self._regions.get(crop.key, lambda: self.models.detector.encode([crop.image()])[0])

    def likeness(self, crop: Crop, prompts: Sequence[str]) -> np.ndarray:
        """The embedder's logit for each prompt."""
        embedder = self.models.embedder
        image = self._embeddings.get(crop.key, lambda: embedder.images([crop.image()])[0])
        return embedder.scale * embedder.texts(prompts) @ image

    def mask(self, crop: Crop, box: np.ndarray) -> tuple[np.ndarray, float]:
        """The crop-sized mask of what is in a box of the keyframe, and the segmenter's faith in it."""

        def segment() -> tuple[np.ndarray, float]:
            segmenter = self.models.segmenter
            found = segmenter.masks(
                segmenter.encode(crop.image(), MASK_SIDE), (box - crop.window.offset)[None]
            )
            return found.masks[0], float(found.quality[0])

        return self._masks.get((crop.key, box.tobytes()), segment)
