"""`ros2 run find3d_ros player` is `find3d play`, with ROS's own arguments on top."""

from find3d_ros.cli.main import main as find3d
from find3d_ros.ros.runtime import own_arguments


def main() -> int:
    return find3d(["play", *own_arguments()])
