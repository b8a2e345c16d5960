"""What a new look says about an older keyframe: which of its surfaces have gone, and which are back.

Only a measured surface proves anything. A pixel without a reading never does.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from find3d_ros.scene.glance import Glance, Verdicts
from find3d_ros.scene.keyframe import ROBOT, Keyframe
from find3d_ros.scene.registration import resample
from find3d_ros.scene.sliding import slid

PATCH = np.ones((3, 3), np.uint8)
"""The smallest change, in a glance's pixels. Thinner ones are what depth cameras make of edges."""
FOOT = 0.08
"""Metres. This near a proven change, weaker evidence will do: a mug's foot is close to the table."""
HINT = 0.5
"""That weaker evidence, in tolerances."""
MARGIN = 0.02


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


def revisions(keyframes: Sequence[Keyframe], new: Glance) -> Iterator[Keyframe]:
    """New versions of the keyframes in which `new` disproves something, or shows it to be back."""
    concerned = [keyframes[i] for i in new.seen_by(np.array([each.projection for each in keyframes]))]
    slacks, appeared = [], np.zeros(new.depth.shape, np.uint8)
    for old in map(Glance.of_keyframe, concerned):
        slacks.append(old.slack(new))
        appeared |= _emptied(new, new.judged_by(old, slacks[-1]))
    for keyframe, slack in zip(concerned, slacks, strict=True):
        old = Glance.of_keyframe(keyframe)
        verdicts = old.judged_by(new, slack)
        gone = _emptied(old, verdicts)
        # One keyframe's proof that a surface is new serves all those that do not have it either.
        if appeared.any() and (unseen := appeared & (new.judged_by(old, slack).gap > HINT)).any():
            gone |= _patches(slid(old, ~(np.abs(verdicts.gap) < HINT), new, unseen))
        back = _returned(keyframe, new, slack)
        if gone.any() or back.any():
            gone = cv2.morphologyEx(gone, cv2.MORPH_CLOSE, old.disc(FOOT, gone))
            gone = cv2.dilate(gone, old.disc(MARGIN, gone))
            yield keyframe.amended(*(resample(mask, keyframe.depth.shape) > 0 for mask in (gone, back)))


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
    if not proven.any():
        return proven
    _, regions = cv2.connectedComponents(_patches(verdicts.gap > 1))
    whole = np.isin(regions, regions[proven > 0]).view(np.uint8)
    near = cv2.dilate(whole, glance.disc(FOOT, whole)) > 0
    hinted = cv2.dilate(_patches(verdicts.gap > HINT), PATCH) > 0
    return (near & hinted & (verdicts.gap > 0)).view(np.uint8)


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
