"""Ask often: every indexed region of a snapshot in one table, so that a name costs one matrix product."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from scipy.special import expit

from find3d_ros.functional.index import regions_of
from find3d_ros.functional.sightings import Sighting, place
from find3d_ros.functional.spotting import MAX_OVERLAP
from find3d_ros.functional.vocabulary import build_of, prompt
from find3d_ros.models.regions import suppress
from find3d_ros.models.suite import Models
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.registration import MILLIMETRES
from find3d_ros.scene.scene import Snapshot

_STEPS = (np.arange(10) + 0.5) / 10


class Survey:
    def __init__(self, snapshot: Snapshot, models: Models) -> None:
        self.snapshot, self.models = snapshot, models
        self.keyframes, self.up = snapshot.keyframes, snapshot.up
        self._regions = {keyframe: regions_of(keyframe, models) for keyframe in self.keyframes}
        counts = [len(regions.boxes) for regions in self._regions.values()]
        self._starts = np.cumsum([0, *counts[:-1]])
        self._rows = {
            k: slice(a, a + n) for k, a, n in zip(self.keyframes, self._starts, counts, strict=True)
        }
        features = torch.from_numpy(np.concatenate([regions.features for regions in self._regions.values()]))
        self._features = features.to(models.runtime.device, models.runtime.dtype)
        self._scores: dict[str, np.ndarray] = {}
        self._projections = np.stack([keyframe.projection for keyframe in self.keyframes])

    def scores(self, names: Sequence[str]) -> np.ndarray:
        """(names, regions) detector scores."""
        self.score(names)
        return np.stack([self._scores[name] for name in names])

    def score(self, names: Sequence[str]) -> None:
        """Score every region for several names at once, which costs as much as for one."""
        if new := [name for name in dict.fromkeys(names) if name not in self._scores]:
            queries = torch.from_numpy(self.queries(new)).to(self._features)
            scores = torch.sigmoid((self._features @ queries.T).float()).T.contiguous().cpu().numpy()
            self._scores.update(zip(new, scores, strict=True))

    def queries(self, names: Sequence[str]) -> np.ndarray:
        return self.models.detector.embed([prompt(name) for name in names])

    def boxes(self, keyframe: Keyframe, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A keyframe's (P, 4) boxes and their (P, names) scores."""
        self.score(names)
        scores = np.stack([self._scores[name][self._rows[keyframe]] for name in names], axis=1)
        return self._regions[keyframe].boxes, scores

    def sightings(self, name: str, scores: np.ndarray, min_score: float) -> list[Sighting]:
        """Every box that scores enough, of all regions' `scores`, and has a possible size for `name`."""
        build, found = build_of(name), []
        for index in np.flatnonzero(np.maximum.reduceat(scores, self._starts) > min_score):
            keyframe = self.keyframes[index]
            regions, own = self._regions[keyframe], scores[self._rows[keyframe]]
            kept = suppress(regions.boxes, own, min_score, MAX_OVERLAP)
            found += place(keyframe, regions.boxes[kept], own[kept], regions.features[kept])
        return [
            s for s in found if s.size.max() < build.longest and (s.size.max() > build.shortest or s.cut_off)
        ]

    def opinions(self, sightings: Sequence[Sighting], names: Sequence[str]) -> np.ndarray:
        """(sightings, names) detector scores of the same boxes for other names."""
        features = np.stack([sighting.feature for sighting in sightings]).astype(np.float32)
        return expit(features @ self.queries(names).T)

    def in_view(self, point: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """For each keyframe, whether a point projects into its image, by `margin` of the image's sides."""
        x, y, z = (self._projections[:, :, :3] @ point + self._projections[:, :, 3]).T
        return (np.minimum(x, y) > margin * z) & (np.maximum(x, y) < (1 - margin) * z) & (z > 0)

    def views_of(self, point: np.ndarray, margin: float = 0.03) -> list[Keyframe]:
        """Keyframes that have a point in view, with nothing in front of it."""
        indices = np.flatnonzero(self.in_view(point, margin))
        projected = self._projections[indices, :, :3] @ point + self._projections[indices, :, 3]
        found = []
        for index, (x, y, z) in zip(indices.tolist(), projected.tolist(), strict=True):
            depth, withheld = self.keyframes[index].depth, self.keyframes[index].withheld
            pixel = int(y / z * depth.shape[0]), int(x / z * depth.shape[1])
            current = withheld is None or not withheld[pixel]
            if current and not 0 < depth[pixel] / MILLIMETRES < 0.92 * z - 0.1:
                found.append(self.keyframes[index])
        return found

    @cached_property
    def lowest(self) -> float:
        """Height of the lowest surface seen. The floor is there or, if it was never seen, lower."""
        return float(np.percentile(self._heights, 2)) if len(self._heights) else np.inf

    @cached_property
    def floor(self) -> float:
        """`lowest` if a wide surface lies there, else minus infinity."""
        is_wide = np.count_nonzero(self._heights < self.lowest + 0.05) > 0.06 * len(self._heights)
        return self.lowest if is_wide else -np.inf

    @cached_property
    def _heights(self) -> np.ndarray:
        grid = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)
        sample = self.keyframes[:: max(1, len(self.keyframes) // 50)]
        heights = np.concatenate(
            [k.unproject(grid * (k.camera.width, k.camera.height)) @ self.up for k in sample]
        )
        return heights[np.isfinite(heights)]
