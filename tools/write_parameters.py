"""Write config/perception.yaml from the settings classes. Run it after changing one: `make parameters`."""

import json
import textwrap
from dataclasses import fields
from pathlib import Path
from typing import Any

from find3d_ros.config import Config, SceneConfig
from find3d_ros.ros.settings import LifecycleConfig, ObstacleConfig, SceneNodeConfig, SegmenterNodeConfig
from find3d_ros.streams.settings import CameraConfig

FILE = Path(__file__).resolve().parents[1] / "config/perception.yaml"
INDENT = "    "
PREAMBLE = """\
# Every value here is the default. Copy the file, keep what you change, and launch with params_file:=.
# One section serves both nodes. Parameters are read at start-up.
/**:
  ros__parameters:
"""


def section(group: Any, prefix: str = "") -> str:
    indent = f"{INDENT}  " if prefix else INDENT
    lines = [f"{INDENT}{prefix}:"] if prefix else []
    for entry in fields(group):
        choices = entry.metadata["choices"]
        text = entry.metadata["help"] + (f" One of: {', '.join(choices)}." if choices else "")
        lines += textwrap.wrap(text, 108, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")
        lines.append(f"{indent}{entry.name}: {json.dumps(entry.default)}")
    return "\n".join(lines)


def main() -> None:
    sections = [
        section(LifecycleConfig),
        f"{INDENT}# ---- The scene node ----",
        section(SceneNodeConfig),
        section(SceneConfig),
        section(CameraConfig, "camera"),
        f"{INDENT}# ---- The segmenter node ----",
        section(SegmenterNodeConfig),
        section(ObstacleConfig, "obstacles"),
        *(section(group.default_factory, group.name) for group in fields(Config) if group.name != "scene"),
    ]
    FILE.write_text(PREAMBLE + "\n\n".join(sections) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
