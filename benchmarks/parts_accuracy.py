"""Zero-shot part mIoU on PartNet-Mobility models in random orientations, beside the largest-part baseline.

The protocol is that of `find3d_ros.evaluation.partnet`. Each model is also asked for parts that no model of
its category has, to count false finds.
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from find3d_ros.cli.options import add_model_options, add_settings, config_from
from find3d_ros.config import PartsConfig
from find3d_ros.evaluation.part_metrics import class_average, largest_part, mean_iou, per_class
from find3d_ros.evaluation.partnet import LabelledObject, list_models, read_model, vocabulary
from find3d_ros.perception import Perception

DECOYS = ("wheel", "blade", "seat")


@dataclass(frozen=True)
class Outcome:
    category: str
    iou: float
    baseline: float
    decoys_found: list[bool]
    seconds: float


def measure(perception: Perception, model: LabelledObject, known_words: set[str]) -> Outcome:
    answer = perception.find_parts(model.category, model.parts, model.shape)
    decoys = [word for word in DECOYS if word not in known_words]
    found = [bool(perception.find_parts(model.category, [word], model.shape).segments) for word in decoys]
    ours, baseline = (
        mean_iou(labels, model.labels) for labels in (answer.labels, largest_part(model.labels))
    )
    print(f"{model.category} {model.name}: {100 * ours:.1f} by {answer.method}", file=sys.stderr, flush=True)
    return Outcome(model.category, ours, baseline, found, answer.seconds)


def report(outcomes: list[Outcome]) -> None:
    print("| Models | mIoU | Largest part | Ratio | Absent parts reported |\n|---|---|---|---|---|")
    for name, chosen in (("All", outcomes), ("Tuning half", outcomes[::2]), ("Other half", outcomes[1::2])):
        ours = class_average((each.category, each.iou) for each in chosen)
        baseline = class_average((each.category, each.baseline) for each in chosen)
        found = [hit for each in chosen for hit in each.decoys_found]
        figures = f"{100 * ours:.1f} | {100 * baseline:.1f} | {ours / baseline:.2f}"
        print(f"| {name} ({len(chosen)}) | {figures} | {sum(found)} of {len(found)} |")
    print("\n| Category | mIoU | Largest part |\n|---|---|---|")
    baselines = per_class((each.category, each.baseline) for each in outcomes)
    for category, iou in per_class((each.category, each.iou) for each in outcomes).items():
        print(f"| {category} | {100 * iou:.1f} | {100 * baselines[category]:.1f} |")
    print(f"\nMedian time of a first query: {np.median([each.seconds for each in outcomes]):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder with PartNet-Mobility models, at any depth")
    add_settings(parser, "parts", PartsConfig)
    add_model_options(parser)
    args = parser.parse_args()
    config = config_from(args)
    perception, folders = Perception(config), list_models(args.root)
    words = vocabulary(folders)
    report([measure(perception, model, words[model.category]) for model in map(read_model, folders)])


if __name__ == "__main__":
    main()
