"""Train Find3D on a dataset from `find3d label`.

Run the same command again to resume. For several GPUs or machines, start it with `accelerate launch` or
`torchrun`, as docs/training.md shows.
"""

import argparse
import sys
from pathlib import Path

from find3d_ros.cli.options import add_settings, settings_from
from find3d_ros.errors import InvalidRequest
from find3d_ros.training.settings import TrainConfig


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="RUN", help="a folder")
    parser.add_argument("--cpu", action="store_true", help="use no GPU")
    parser.add_argument(
        "--save-every", type=int, default=500, metavar="STEPS", help="validate and save; default: 500"
    )
    add_settings(parser, "training", TrainConfig)


def run(args: argparse.Namespace) -> int:
    from find3d_ros.models.extras import needs_extra

    config = settings_from(args, TrainConfig)
    if args.save_every < 1:
        raise InvalidRequest(f"--save-every is {args.save_every}; use 1 or more.")
    with needs_extra("train"):
        from find3d_ros.training.trainer import Trainer

    trainer = Trainer(args.dataset, config, args.cpu)
    trainer.run(args.out, args.save_every)
    trainer.accelerator.end_training()
    if trainer.accelerator.is_main_process:
        print(f"Ask it with `find3d parts --checkpoint {args.out}`.", file=sys.stderr)
    return 0
