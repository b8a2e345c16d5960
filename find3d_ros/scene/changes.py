"""What a new look says about an older keyframe: which of its surfaces have gone, and which are back.

Only a measured surface proves anything. A pixel without a reading never does.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from find3d_ros.scene.camera import unit
from find3d_ros.scene.glance import Glance, Verdicts
from find3d_ros.scene.keyframe import ROBOT, Keyframe
from find3d_ros.scene.registration import resample

PATCH = np.ones((3, 3), np.uint8)
"""The smallest change, in a glance's pixels. Thinner ones are what depth cameras make of edges."""
FOOT = 0.08
"""Metres. This near a proven change, weaker evidence will do: a mug's foot is close to the table."""
MARGIN = 0.02
MAX_SLIDE = 0.4
"""Metres that a drawer's front may have come forward. A surface farther out only hides the old one."""
SLIDE_STEP = 0.02
HANDLE = 0.03
"""Half the width of what stands on a front, and moves with it."""


def contradicts(new: Glance, stamp: float, keyframes: Sequence[Keyframe]) -> bool:
    """Whether a surface of these keyframes is gone, or one stands where they saw empty space.

    What they show that is still there, they are told.
    """
    appeared, known = np.zeros((2, *new.depth.shape), bool)
    vanished = False
    for keyframe in keyframes:
        old = Glance.of_keyframe(keyframe)
        slack = old.slack(new)
        of_old, of_new = old.judged_by(new, slack), new.judged_by(old, slack)
        keyframe.confirm(stamp, of_old.same, old.depth > 0)
        vanished = vanished or bool(_patches(of_old.through).any())
        appeared |= of_new.through
        known |= of_new.same
    return vanished or bool(_patches(appeared & ~known).any())


def revised(keyframe: Keyframe, new: Glance) -> Keyframe:
    """The keyframe without what `new` disproves and with what it shows again; itself if there is neither."""
    old = Glance.of_keyframe(keyframe)
    slack = old.slack(new)
    of_old = old.judged_by(new, slack)
    gone = _emptied(old, of_old)
    if (appeared := _emptied(new, new.judged_by(old, slack))).any():
        gone |= _patches(_slid(old, ~of_old.same, new, appeared))
    back = _returned(keyframe, new, slack)
    if not gone.any() and not back.any():
        return keyframe
    gone = cv2.dilate(gone, old.disc(MARGIN, gone))
    return keyframe.amended(*(resample(mask, keyframe.depth.shape) > 0 for mask in (gone, back)))


def is_redundant(keyframe: Keyframe, peers: Sequence[Keyframe]) -> bool:
    """Whether others from the same viewpoint show all that is left of it."""
    own = Glance.of_keyframe(keyframe)
    unique = own.depth > 0
    for peer in peers:
        unique &= ~own.judged_by(Glance.of_keyframe(peer)).same
    return not _patches(unique).any()


def _patches(mask: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, PATCH, borderValue=(0,))


def _emptied(glance: Glance, verdicts: Verdicts) -> np.ndarray:
    """Its pixels whose points lie in the other glance's free space."""
    proven = _patches(verdicts.through)
    return cv2.dilate(proven, glance.disc(FOOT, proven)) & (verdicts.gap > 0.4) if proven.any() else proven


def _slid(old: Glance, doubted: np.ndarray, new: Glance, appeared: np.ndarray) -> np.ndarray:
    """The `doubted` pixels of `old` that have a new surface straight in front of them.

    Nobody sees through the place where a drawer's front was, because the drawer now fills it. Following
    the old surface's normal, and not the line of sight, spares the drawer below, which is only hidden.
    """
    panels = cv2.morphologyEx(old.depth, cv2.MORPH_CLOSE, old.disc(HANDLE, doubted))
    points = Glance(
        panels, old.camera, np.linalg.solve(new.world_from_camera, old.world_from_camera)
    ).points()
    padded = np.pad(points, ((2, 2), (2, 2), (0, 0)), "edge")
    normals = unit(np.cross(padded[4:, 2:-2] - padded[:-4, 2:-2], padded[2:-2, 4:] - padded[2:-2, :-4]))
    doubted = doubted & np.isfinite(normals[..., 0] + points[..., 0])
    travel = np.arange(SLIDE_STEP, MAX_SLIDE, SLIDE_STEP)[:, None, None]
    path = points[doubted] + travel * normals[doubted]
    pixels = new.camera.project(path)
    inside = new.camera.contains(pixels)
    columns, rows = pixels[inside].round().astype(int).T
    gap = np.abs(new.depth[rows, columns] - path[inside][:, 2])
    inside[inside] = (appeared[rows, columns] > 0) & (gap < SLIDE_STEP)
    doubted[doubted] = inside.any(axis=0)
    return doubted


def _returned(keyframe: Keyframe, new: Glance, slack: float) -> np.ndarray:
    """The outdated regions that `new` shows as they were: the drawer is shut, or the person has left."""
    if keyframe.withheld is None:
        return np.zeros((1, 1), np.uint8)
    old = Glance.of_keyframe(keyframe, keyframe.withheld * (keyframe.withheld > ROBOT))
    withheld = resample(keyframe.withheld, old.depth.shape)
    count, regions = cv2.connectedComponents(((withheld > 0) & (withheld != ROBOT)).view(np.uint8))
    gap = np.abs(old.judged_by(new, slack).gap)
    size, same, other = (
        np.bincount(regions[mask], minlength=count) for mask in (old.depth > 0, gap < 1, gap > 1)
    )
    back = (same > 0.5 * size) & (other < 0.03 * same) & (np.arange(count) > 0)
    return cv2.dilate(back[regions].view(np.uint8), PATCH)


def overlapping(glance: Glance, projections: np.ndarray) -> np.ndarray:
    """Indices of the (N, 3, 4) `Keyframe.projection`s that see its surfaces, or the space before them."""
    surface = glance.points(step=12).reshape(-1, 3)
    eye = glance.world_from_camera[:3, 3]
    probes = np.concatenate([eye + share * (surface - eye) for share in (0.4, 0.7, 1.0)])
    x, y, z = np.moveaxis(projections[:, :, :3] @ probes.T + projections[:, :, 3:], 1, 0)
    return np.flatnonzero(((np.minimum(x, y) > 0) & (np.maximum(x, y) < z)).any(axis=1))
