"""Load a scene, use every model on it, fuse its cloud, and print what that took. For speed.py."""

import sys
from pathlib import Path

from parts_speed import chair

from find3d_ros.perception import Perception


def report(when: str) -> None:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    peak, private = (int(status[name].split()[0]) * 1024 / 1e9 for name in ("VmHWM", "RssAnon"))
    print(f"{when}: {peak:.2f} GB at the peak so far, and {private:.2f} GB of private memory now.")


scene, *tasks = sys.argv[1:]
perception = Perception()
perception.warm_up()
perception.load(scene)
perception.prepare()
for task in tasks:
    perception.segment(task)
perception.find_parts("chair", ["seat", "leg"], chair(5000), "views")
report("After the queries")
report(f"After fusing {len(perception.scene.cloud()):,} points")
