"""Figures over many tasks. Two published protocols both say "AP", so each figure names its own."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.integrate import trapezoid

from find3d_ros.evaluation.scoring import Outcome, iou
from find3d_ros.results import Status

FUN3DU_THRESHOLDS = np.arange(50, 100, 5) / 100
SCENEFUN3D_THRESHOLDS = np.arange(50, 95, 5) / 100


def summarise(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """One method's figures, shares in percent; None where no task bears on a figure."""
    scored = [each for each in outcomes if each.query.instances is not None]
    present = [each for each in scored if each.query.instances]
    absent = [each for each in scored if not each.query.instances]
    ious, precisions, recalls = np.reshape([each.overlap for each in present], (-1, 3)).T
    matches = [_instance_overlaps(each) for each in present]
    return {
        "tasks": len(outcomes),
        "present_tasks": len(present),
        "absent_tasks": len(absent),
        "miou": _percent(ious),
        "fun3du_ap25": _percent(precisions >= 0.25),
        "fun3du_ap50": _percent(precisions >= 0.5),
        "fun3du_map": _percent((precisions[:, None] >= FUN3DU_THRESHOLDS).ravel()),
        "fun3du_ar25": _percent(recalls >= 0.25),
        "fun3du_ar50": _percent(recalls >= 0.5),
        "fun3du_mar": _percent((recalls[:, None] >= FUN3DU_THRESHOLDS).ravel()),
        "scenefun3d_ap25": _official(matches, [0.25]),
        "scenefun3d_ap50": _official(matches, [0.5]),
        "scenefun3d_ap": _official(matches, SCENEFUN3D_THRESHOLDS),
        "on_target": _percent([each.on_target for each in present]),
        "absent_not_found": _percent([each.status is Status.NOT_FOUND for each in absent]),
        "unsafe": _percent([each.unsafe for each in scored]),
        "median_approach_error": _median([e.approach_error for e in present if e.approach_error is not None]),
        "motion_right": _percent([e.motion_right for e in present if e.motion_right is not None]),
        "median_seconds": _median([each.seconds for each in outcomes]),
    }


Match = tuple[np.ndarray, np.ndarray]
"""One task's (P,) confidences, and the (P, G) IoUs of its predicted and true instances."""


def average_precision(matches: Sequence[Match], threshold: float) -> float:
    """Area under the precision-recall curve of all tasks' instances, as the SceneFun3D benchmark takes it:
    one point per distinct confidence, joined by straight lines from precision 1 at recall 0."""
    scores, hits = [], []
    for confidences, overlaps in matches:
        free = np.ones(overlaps.shape[1], bool)
        for index in np.argsort(-confidences, kind="stable"):
            candidates = np.flatnonzero(free & (overlaps[index] > threshold))
            free[candidates[:1]] = False
            scores.append(confidences[index])
            hits.append(len(candidates) > 0)
    _, level = np.unique(-np.array(scores, float), return_inverse=True)
    found, made = np.bincount(level, np.array(hits, float)).cumsum(), np.bincount(level).cumsum()
    instances = max(sum(overlaps.shape[1] for _, overlaps in matches), 1)
    return float(trapezoid([1, *(found / made)], [0, *(found / instances)]))


def _instance_overlaps(outcome: Outcome) -> Match:
    """Without excluded vertices, and without instances that have no others."""
    true = [np.setdiff1d(each, outcome.excluded) for each in outcome.query.instances or ()]
    predicted = [(np.setdiff1d(each.vertices, outcome.excluded), each.score) for each in outcome.predictions]
    true, predicted = [each for each in true if len(each)], [each for each in predicted if len(each[0])]
    overlaps = [iou(vertices, each) for vertices, _ in predicted for each in true]
    return np.array([score for _, score in predicted]), np.reshape(overlaps, (len(predicted), len(true)))


def _official(matches: Sequence[Match], thresholds: Iterable[float]) -> float | None:
    return _percent([average_precision(matches, threshold) for threshold in thresholds if matches])


def _percent(shares: Sequence[float] | np.ndarray) -> float | None:
    return round(100 * float(np.mean(shares)), 2) if len(shares) else None


def _median(values: Sequence[float]) -> float | None:
    return round(float(np.median(values)), 2) if values else None
