"""Part mIoU as Find3D's authors compute it. Label 0 is no part, and is not scored."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np


def mean_iou(predicted: np.ndarray, truth: np.ndarray) -> float:
    """One object's IoU, averaged over the parts that occur in either (N,) labelling; NaN if none does."""
    parts = np.setdiff1d(np.union1d(predicted, truth), [0])[:, None]
    if not len(parts):
        return float("nan")
    ours, true = predicted == parts, truth == parts
    return float(((ours & true).sum(axis=1) / (ours | true).sum(axis=1)).mean())


def largest_part(truth: np.ndarray) -> np.ndarray:
    """The baseline: every point gets the part that truly has most points."""
    return np.full_like(truth, np.bincount(truth, minlength=2)[1:].argmax() + 1)


def per_class(scores: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each class's mean of (class, score) pairs."""
    grouped = defaultdict(list)
    for category, score in scores:
        grouped[category].append(score)
    return {category: float(np.nanmean(values)) for category, values in grouped.items()}


def class_average(scores: Iterable[tuple[str, float]]) -> float:
    return float(np.mean(list(per_class(scores).values())))
