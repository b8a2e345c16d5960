"""The zip file that the SceneFun3D benchmark's server takes."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from find3d_ros.evaluation.scoring import Outcome


def write_submission(path: Path, outcomes: Iterable[Outcome]) -> None:
    """Every task gets its index file, which is empty where nothing was found."""
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for outcome in outcomes:
            stem, lines = f"{outcome.scene}_{outcome.query.id}", []
            for index, prediction in enumerate(each for each in outcome.predictions if len(each.vertices)):
                name = f"predicted_masks/{stem}_{index:03d}.txt"
                archive.writestr(name, run_lengths(prediction.vertices))
                lines.append(f"{name} {prediction.score:.6f}\n")
            archive.writestr(f"{stem}.txt", "".join(lines))


def run_lengths(vertices: np.ndarray) -> str:
    """Sorted vertex indices as `start length` pairs, with starts counted from 1."""
    runs = np.split(vertices, np.flatnonzero(np.diff(vertices) > 1) + 1)
    return " ".join(f"{run[0] + 1} {len(run)}" for run in runs)
