"""The part benchmarks of `find3d eval`."""

import argparse
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from find3d_ros.cli.options import add_model_options, settings_from
from find3d_ros.config import ModelConfig, PartsConfig

if TYPE_CHECKING:
    from find3d_ros.evaluation.part_benchmark import PartBenchmark

METHODS = ("find3d", "views", "fused", "paper")
ORIENTATIONS = ("canonical", "rotated")
PROMPTS = (PartsConfig.prompt, "{part}")


def add_part_benchmarks(benchmarks: Any) -> None:
    def add(name: str, help: str, root: str, read: Any) -> argparse.ArgumentParser:
        parser = benchmarks.add_parser(name, help=help)
        parser.add_argument("root", type=Path, metavar="ROOT", help=root)
        parser.add_argument("--checkpoint", default=PartsConfig.checkpoint, help="default: %(default)s")
        parser.add_argument("--text-model", default=PartsConfig.text_model, help="default: %(default)s")
        parser.add_argument("--method", action="append", choices=METHODS, help="repeatable; default: find3d")
        parser.add_argument("--orientation", choices=ORIENTATIONS, help="default: both")
        parser.add_argument("--prompt", action="append", help=f"repeatable; default: {PROMPTS}")
        parser.add_argument("--json", action="store_true", help="print one object per score, then the means")
        add_model_options(parser)
        parser.set_defaults(benchmark=lambda args: _measure(read(args), args))
        return parser

    add("objaverse", "parts in Objaverse-General", "a split's folder, such as unseen", _objaverse)
    shapenet = add("shapenetpart", "parts in ShapeNetPart", "the folder that holds hdf5_data", _shapenetpart)
    shapenet.add_argument("--part-names", type=Path, metavar="JSON", help="other wordings, by class")
    ensemble = add("partnete", "parts in PartNet-E", "the folder that holds PartNetE_meta.json", _partnete)
    ensemble.add_argument("--allow-pickle", action="store_true", help="needed, as its labels are pickled")
    for parser in (shapenet, ensemble):
        parser.add_argument("--per-class", type=_count, metavar="N", help="only each class's first N objects")
    mobility = add("partnet-mobility", "parts in PartNet-Mobility", "a folder of models", _mobility)
    mobility.add_argument("--hold-out", type=int, metavar="N", help="only those that `label` left out")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected 1 or more, not {text!r}")
    return int(text)


def _objaverse(args: argparse.Namespace) -> "PartBenchmark":
    from find3d_ros.evaluation.objaverse import objaverse

    return objaverse(args.root)


def _shapenetpart(args: argparse.Namespace) -> "PartBenchmark":
    from find3d_ros.models.extras import needs_extra

    with needs_extra("train"):
        from find3d_ros.evaluation.shapenetpart import shapenetpart

    return shapenetpart(args.root, args.per_class, args.part_names)


def _partnete(args: argparse.Namespace) -> "PartBenchmark":
    from find3d_ros.evaluation.partnete import partnete

    return partnete(args.root, args.per_class, args.allow_pickle)


def _mobility(args: argparse.Namespace) -> "PartBenchmark":
    from find3d_ros.evaluation.part_benchmark import PartBenchmark
    from find3d_ros.evaluation.partnet import held_out, list_models, read_model
    from find3d_ros.parts.shape import MESH_SAMPLES

    folders = list_models(args.root)
    chosen = folders if args.hold_out is None else held_out(folders, args.hold_out)
    return PartBenchmark([partial(read_model, folder, MESH_SAMPLES) for folder in chosen])


def _measure(benchmark: "PartBenchmark", args: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import Progress
    from rich.table import Table

    from find3d_ros.evaluation.part_benchmark import scores, summarise
    from find3d_ros.models.suite import Models
    from find3d_ros.parts.finder import PartFinder

    config = PartsConfig(checkpoint=args.checkpoint, text_model=args.text_model)
    finder = PartFinder(Models(settings_from(args, ModelConfig)), config)
    orientations = [args.orientation] if args.orientation else ORIENTATIONS
    per_object = scores(finder, benchmark, args.method or ["find3d"], orientations, args.prompt or PROMPTS)
    results = []
    with Progress(console=Console(stderr=True), redirect_stdout=False, disable=args.json) as progress:
        for some in progress.track(per_object, len(benchmark.objects), description="Scoring"):
            results += some
            if args.json:
                print(*(json.dumps(asdict(each)) for each in some), sep="\n", flush=True)

    table = Table("Method", "Orientation", "Prompt", "mIoU", caption=f"{len(benchmark.objects)} objects")
    for (method, orientation, prompt), miou in summarise(results, benchmark.by_class).items():
        table.add_row(method, orientation, prompt, f"{miou:.1f}")
        if args.json:
            print(json.dumps({"method": method, "orientation": orientation, "prompt": prompt, "miou": miou}))
    if not args.json:
        Console(markup=False).print(table)
