#!/usr/bin/env python3
"""Ask where to act, with progress, and compute a point to approach from.

python examples/ask.py "open the top drawer" [TARGET_FRAME]
"""

import sys

import numpy as np
import rclpy
from find3d_ros.action import FunctionalSegment
from find3d_ros.msg import ErrorCode
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.utilities import remove_ros_args
from sensor_msgs_py.point_cloud2 import read_points_numpy

STAND_OFF = 0.15  # metres


def ask(node: Node, task: str, target_frame: str = "") -> FunctionalSegment.Result:
    client = ActionClient(node, FunctionalSegment, "functional_segment")
    if not client.wait_for_server(timeout_sec=30.0):
        sys.exit("No functional_segment action. Is perception.launch.py running?")
    goal = FunctionalSegment.Goal(task=task, target_frame=target_frame, timeout=120.0, include_points=True)
    accepted = client.send_goal_async(goal, lambda message: print(f"... {message.feedback.stage}"))
    rclpy.spin_until_future_complete(node, accepted)
    finished = accepted.result().get_result_async()
    rclpy.spin_until_future_complete(node, finished)
    return finished.result().result


def main() -> None:
    rclpy.init()
    result = ask(Node("ask"), *remove_ros_args()[1:] or ["open the top drawer"])
    rclpy.shutdown()
    if result.error_code != ErrorCode.NONE:
        sys.exit(result.error_msg)
    for segment in result.segments:
        center, approach = (np.array([v.x, v.y, v.z]) for v in (segment.center, segment.approach))
        points = read_points_numpy(segment.cloud[0], field_names=["x", "y", "z"])
        print(f"{segment.label} in {result.header.frame_id}, extent {np.ptp(points, axis=0).round(3)}")
        print(f"  move to {(center - STAND_OFF * approach).round(3)}, then along {approach.round(2)}")


if __name__ == "__main__":
    main()
