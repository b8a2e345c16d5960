"""Handle AP at IoU 0.25 on DoorDetect: the element locator against the same detector on whole images.

The folder holds `images/` and YOLO `labels/`, in which class 1 is a handle. Not every visible handle has a
box, so each figure is a lower bound.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from rich.progress import track
from scipy.special import expit

from find3d_ros.functional.spotting import MAX_OVERLAP, Spots, spot, spot_closely
from find3d_ros.functional.views import Window
from find3d_ros.functional.vocabulary import prompt
from find3d_ros.models.detector import Detector
from find3d_ros.models.regions import Regions, overlap, suppress
from find3d_ros.models.suite import Models

HANDLE, MIN_IOU, MIN_SCORE, MAX_BOXES = "1", 0.25, 0.005, 100
NAMES = ("handle", "door handle", "cabinet handle", "drawer handle", "knob")
BASELINE = "Whole image, best of five prompts per box"


def true_boxes(path: Path, width: int, height: int) -> np.ndarray:
    rows = [line.split() for line in path.read_text().splitlines()]
    centre, size = np.hsplit(
        np.array([row[1:] for row in rows if row[:1] == [HANDLE]], float).reshape(-1, 4), 2
    )
    return np.hstack([centre - size / 2, centre + size / 2]) * (width, height, width, height) - 0.5


def detections(image: np.ndarray, detector: Detector) -> dict[str, Spots]:
    whole = Window(0, 0, image.shape[1], image.shape[0])

    @cache
    def regions_in(window: Window) -> Regions:
        return detector.encode([window.cut(image)])[0]

    def plainly(names: tuple[str, ...]) -> Spots:
        regions = regions_in(whole)
        scores = expit(regions.logits(detector.embed([prompt(name) for name in names])).max(axis=1))
        kept = suppress(regions.boxes, scores, MIN_SCORE, MAX_OVERLAP)
        return Spots(regions.boxes, scores, regions.features)[kept]

    return {
        BASELINE: plainly(NAMES),
        "Whole image, the best single prompt": plainly(NAMES[:1]),
        "Locator, one look": spot("handle", regions_in(whole), detector, MIN_SCORE),
        "Locator, with its four tiles": spot_closely("handle", whole, regions_in, detector, MIN_SCORE),
    }


def judged(spots: Spots, truth: np.ndarray) -> list[tuple[float, bool]]:
    """Each box's score, and whether it is the first to hit the true box that it overlaps most."""
    spots, taken, verdicts = spots[np.argsort(-spots.scores)[:MAX_BOXES]], set(), []
    for score, overlaps in zip(spots.scores, overlap(spots.boxes, truth), strict=True):
        hit = overlaps.max(initial=0) >= MIN_IOU and overlaps.argmax() not in taken
        taken.update([overlaps.argmax()] if hit else [])
        verdicts.append((float(score), bool(hit)))
    return verdicts


def average_precision(verdicts: list[tuple[float, bool]], positives: int) -> float:
    hits = np.array([hit for _, hit in sorted(verdicts, key=lambda verdict: -verdict[0])])
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ hits / positives)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, detector = parser.parse_args().folder, Models().detector
    photos = []
    for path in track(sorted((folder / "images").iterdir()), "Detecting"):
        image = np.asarray(Image.open(path).convert("RGB"))
        truth = true_boxes(folder / "labels" / f"{path.stem}.txt", image.shape[1], image.shape[0])
        photos.append(
            (len(truth), {name: judged(s, truth) for name, s in detections(image, detector).items()})
        )
    held_out = [photo for index, photo in enumerate(photos) if index % 3 and index % 4]
    for title, chosen in (("All", photos), ("Not tuned on", held_out)):
        positives = sum(count for count, _ in chosen)
        print(f"{title}: {len(chosen)} photos, {positives} handles")
        scores = {n: average_precision([v for _, p in chosen for v in p[n]], positives) for n in photos[0][1]}
        for name, score in scores.items():
            print(f"  {name}: {score:.3f} ({score / scores[BASELINE]:.2f}×)")


if __name__ == "__main__":
    main()
