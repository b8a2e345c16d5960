"""Make a training set for Find3D from a folder of meshes.

A mesh's folder, or else its file name, says what it is: mug/01.glb or mug_01.glb. PartNet-Mobility models
and the Find3D authors' dataset keep their own part names. The VLM of --pointer names the masks; without one,
SigLIP picks from a vocabulary. Run the same command again to resume.
"""

import argparse
from functools import partial
from pathlib import Path

from find3d_ros.cli.options import add_model_options, add_settings, settings_from
from find3d_ros.config import ModelConfig
from find3d_ros.errors import InvalidRequest
from find3d_ros.training.settings import LabelConfig


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("meshes", type=Path, metavar="MESHES", help="a folder, searched at any depth")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DATASET", help="a folder")
    parser.add_argument("--hold-out", type=int, metavar="N", help="leave out every Nth object")
    parser.add_argument(
        "--requests-per-minute", type=float, default=0, metavar="N", help="limit for the VLM's server, in all"
    )
    ray = parser.add_argument_group("Ray")
    ray.add_argument("--ray", metavar="ADDRESS", help="a cluster's address, auto, or local to start one")
    ray.add_argument("--workers", type=int, default=1, metavar="N", help="default: 1")
    ray.add_argument("--gpus", type=float, default=0, metavar="SHARE", help="for each worker; default: 0")
    add_settings(parser, "labelling", LabelConfig)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from find3d_ros.evaluation.partnet import held_out
    from find3d_ros.models.extras import needs_extra
    from find3d_ros.training.labelling.cluster import on_ray
    from find3d_ros.training.labelling.engine import Engine
    from find3d_ros.training.labelling.job import fill_dataset
    from find3d_ros.training.labelling.sources import find_sources

    config, models = settings_from(args, LabelConfig), settings_from(args, ModelConfig)
    if not (args.workers >= 1 and args.gpus >= 0 and args.requests_per_minute >= 0):
        raise InvalidRequest("--workers must be 1 or more; --gpus and --requests-per-minute 0 or more.")
    if not args.ray and (args.workers > 1 or args.gpus):
        raise InvalidRequest("--workers and --gpus need --ray. Use --ray local for this machine.")
    sources = find_sources(args.meshes)
    if args.hold_out is not None:
        left_out = set(held_out(sources, args.hold_out))
        sources = [source for source in sources if source not in left_out]
    make_engine = partial(Engine, config, models, args.requests_per_minute / args.workers)
    if args.ray:
        label = partial(
            on_ray, make_engine=make_engine, address=args.ray, workers=args.workers, gpus=args.gpus
        )
        with needs_extra("train"):
            fill_dataset(args.out, sources, label, config, models)
    else:
        fill_dataset(args.out, sources, partial(map, make_engine().label), config, models)
    return 0
