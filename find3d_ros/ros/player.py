"""The node that publishes a recording as a camera driver would."""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Transform, TransformStamped, Vector3, Vector3Stamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from find3d_ros.errors import Find3DError
from find3d_ros.ros.conversions import header, image_message, info_message, pose_message, quaternion, xyz
from find3d_ros.ros.runtime import LATCHED, wait_until
from find3d_ros.ros.settings import RECEIPT_TOPIC, UP_TOPIC, PlayerConfig
from find3d_ros.scene.frame import Frame
from find3d_ros.streams.settings import CameraConfig

COLOR_FRAME, DEPTH_FRAME = "player_color_optical_frame", "player_depth_optical_frame"


class Player(Node):
    """It sends a frame only when the scene node has taken the last, so none is lost on a slow machine.

    Poses are published as recorded. Stamps are the time of playing.
    """

    def __init__(self, config: PlayerConfig, **options: Any) -> None:
        super().__init__("player", **options)
        self._config = config
        self._receipt: Header | None = None
        self._up = self.create_publisher(Vector3Stamped, UP_TOPIC, LATCHED)
        self.create_subscription(Header, RECEIPT_TOPIC, self._take_receipt, LATCHED)
        types = {"color": Image, "depth": Image, "color_info": CameraInfo, "depth_info": CameraInfo}
        if config.poses == "topic":
            types["pose"] = PoseStamped
        topics = CameraConfig().topics()
        self._outputs = {kind: self.create_publisher(types[kind], topics[kind], 10) for kind in types}

    def play(self, frames: Iterable[Frame], up: np.ndarray) -> Iterator[Frame]:
        """Publish each frame, and yield it once it has arrived. The node must be spinning."""
        self._up.publish(Vector3Stamped(header=header(self._config.world_frame, 0), vector=xyz(Vector3, up)))
        due = time.monotonic()
        for frame in frames:
            time.sleep(max(0.0, due - time.monotonic()))
            due = time.monotonic() + 1 / self._config.rate
            self._send(frame)
            yield frame

    @cached_property
    def _tf(self) -> Any:
        try:
            from tf2_ros import TransformBroadcaster
        except ImportError as error:
            raise Find3DError("This needs TF, but tf2_ros is not installed. Source a full ROS 2.") from error
        return TransformBroadcaster(self)

    def _send(self, frame: Frame) -> None:
        registered = np.allclose(frame.camera_from_depth, np.eye(4))
        needed = [*self._outputs.values(), self._up]
        if self._config.poses == "tf" or not registered:
            needed.append(self._tf.pub_tf)
        self._wait(lambda: all(output.get_subscription_count() for output in needed), "subscribed")

        stamp = self.get_clock().now().nanoseconds
        world, color = header(self._config.world_frame, stamp), header(COLOR_FRAME, stamp)
        depth = color if registered else header(DEPTH_FRAME, stamp)
        pose = frame.world_from_camera
        if not registered:
            self._tf.sendTransform(_transform(color, DEPTH_FRAME, frame.camera_from_depth))
        if self._config.poses == "tf":
            self._tf.sendTransform(_transform(world, COLOR_FRAME, pose))
        else:
            self._outputs["pose"].publish(PoseStamped(header=world, pose=pose_message(pose)))
        self._outputs["color_info"].publish(info_message(color, frame.camera))
        self._outputs["depth_info"].publish(info_message(depth, frame.depth_camera))
        self._outputs["color"].publish(image_message(color, frame.color))
        self._outputs["depth"].publish(image_message(depth, frame.depth))
        self._wait(lambda: self._receipt is not None and self._receipt.stamp == color.stamp, "took the frame")

    def _wait(self, condition: Any, event: str) -> None:
        patience = self._config.patience
        if patience and not wait_until(condition, patience):
            raise Find3DError(
                f"No scene node {event} within {patience:g} s. Launch one with its default camera, in the "
                "same namespace, and ask `find3d doctor` what it sees; or use --patience 0."
            )

    def _take_receipt(self, receipt: Header) -> None:
        self._receipt = receipt


def _transform(parent: Header, child: str, pose: np.ndarray) -> TransformStamped:
    transform = Transform(translation=xyz(Vector3, pose[:3, 3]), rotation=quaternion(pose))
    return TransformStamped(header=parent, child_frame_id=child, transform=transform)
