"""Check the interpreter, the GPU, the models and the live topics."""

import argparse
import importlib.util
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from find3d_ros.cli.options import add_model_options, add_settings, settings_from
from find3d_ros.config import PROFILES, Config, ModelConfig
from find3d_ros.errors import Find3DError
from find3d_ros.output.terminal import printable
from find3d_ros.ros.interpreter import LIBRARIES, require
from find3d_ros.streams.settings import CameraConfig

Finding = tuple[bool | None, str, str]
"""Whether it is healthy (None for a mere remark), the subject, and what was found."""

MARKS = {True: "ok", False: "FAIL", None: "note"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--load", action="store_true", help="load the models, downloading them if need be")
    parser.add_argument("--listen", type=float, default=5.0, metavar="SECONDS", help="0 skips the topics")
    parser.add_argument("--namespace", default="", help="that of the nodes")
    parser.add_argument("--world-frame", default="", help="the fixed frame, if no nodes are running")
    add_settings(parser, "the camera to listen to, if no nodes are running", CameraConfig)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    failed = False
    for subject, check in (("python", _python), ("models", _models), ("ros", _ros)):
        try:
            findings = list(check(args))
        except (Find3DError, ImportError) as error:
            findings = [(False, subject, str(error))]
        for healthy, name, text in findings:
            print(printable(f"{MARKS[healthy]:4}  {name}: {text}"), flush=True)
            failed |= healthy is False
    return int(failed)


def _python(args: argparse.Namespace) -> Iterator[Finding]:
    require(*LIBRARIES)
    import torch

    from find3d_ros.models.gpu import why_unused
    from find3d_ros.models.runtime import Runtime, check_transformers

    yield True, "python", f"{sys.executable} ({platform.python_version()}), torch {torch.__version__}."
    config = settings_from(args, ModelConfig)
    runtime = Runtime.choose(device := config.device, config.int8)
    if runtime.device.type == "cuda":
        free, total = (size / 2**30 for size in torch.cuda.mem_get_info(runtime.device))
        yield True, "device", f"{runtime}, {free:.1f} of {total:.1f} GiB free."
    elif device != "auto":
        yield None, "device", f"{runtime}, as asked."
    elif cause := why_unused():
        yield False, "device", f"{runtime}. {cause}"
    else:
        yield None, "device", f"{runtime}. This machine has no NVIDIA GPU."
    check_transformers()


def _models(args: argparse.Namespace) -> Iterator[Finding]:
    config = settings_from(args, ModelConfig).resolved()
    if args.load:
        from find3d_ros.perception import Perception

        Perception(Config(models=config)).warm_up()
        yield True, "models", f"The {config.profile} profile loads."
        return
    for role in (*PROFILES[config.profile], "backbone"):
        name = getattr(config, role)
        if Path(name).exists() or _is_downloaded(name):
            yield True, role, f"{name} is on this machine."
        else:
            yield None, role, f"{name} is not on this machine. Its first use, or --load, fetches it."


def _is_downloaded(name: str) -> bool:
    from huggingface_hub import scan_cache_dir
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE).is_dir() and any(repo.repo_id == name for repo in scan_cache_dir().repos)


def _ros(args: argparse.Namespace) -> Iterator[Finding]:
    if importlib.util.find_spec("rclpy") is None:
        yield None, "ros", "rclpy is not importable. Recordings work without it; for the nodes, source ROS 2."
        return
    if importlib.util.find_spec("find3d_ros.srv") is None:
        yield False, "interfaces", "Not found. Build the package with colcon and source its workspace."
    if importlib.util.find_spec("tf2_ros") is None:
        yield None, "tf", "tf2_ros is not installed, so poses must come on a topic."
    if args.listen > 0:
        from find3d_ros.ros.probe import probe
        from find3d_ros.ros.runtime import ros_context

        with ros_context([]):
            yield from probe(settings_from(args, CameraConfig), args.world_frame, args.namespace, args.listen)
