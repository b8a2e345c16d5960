"""The topics that show the last answer in RViz."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from find3d_ros.output.palette import colour_of
from find3d_ros.output.picture import draw_answer
from find3d_ros.results import Answer, Cloud, Segment
from find3d_ros.ros.conversions import cloud_message, header, image_message, xyz
from find3d_ros.ros.replies import last_sighting
from find3d_ros.ros.runtime import LATCHED

ARROW_LENGTH = 0.2


class Display:
    def __init__(self, node: Node) -> None:
        self._markers = node.create_publisher(MarkerArray, "segment_markers", LATCHED)
        self._overlay = node.create_publisher(Image, "segment_overlay", LATCHED)

    def show(self, answer: Answer, world_frame: str, masks: Publisher) -> None:
        stamped = header(world_frame, last_sighting(answer))
        markers = [Marker(header=stamped, action=Marker.DELETEALL)]
        for number, segment in enumerate(answer.segments):
            markers += _markers(stamped, segment, number)
        masks.publish(_mask_message(stamped, answer.segments))
        self._markers.publish(MarkerArray(markers=markers))
        self._overlay.publish(image_message(stamped, draw_answer(answer)))


def _mask_message(stamped: Header, segments: Sequence[Segment]) -> PointCloud2:
    points = np.concatenate([np.empty((0, 3)), *(segment.cloud.points for segment in segments)])
    label = np.repeat(np.arange(len(segments)), [len(segment.cloud) for segment in segments])
    score = np.array([segment.score for segment in segments], float)[label]
    colors = np.array([colour_of(number) for number in range(len(segments))], np.uint8).reshape(-1, 3)
    return cloud_message(stamped, Cloud(points, colors[label]), label=label, score=score)


def _markers(stamped: Header, segment: Segment, number: int) -> list[Marker]:
    """An arrow along the approach, and a caption at its tail."""
    red, green, blue = (channel / 255 for channel in colour_of(number))
    common = {"header": stamped, "id": number, "color": ColorRGBA(r=red, g=green, b=blue, a=1.0)}
    tail, tip = (xyz(Point, segment.center - segment.approach * back) for back in (ARROW_LENGTH, 0.03))
    arrow = Marker(**common, ns="approach", type=Marker.ARROW, points=[tail, tip])
    arrow.scale = Vector3(x=0.01, y=0.025, z=0.04)
    caption = Marker(**common, ns="label", type=Marker.TEXT_VIEW_FACING)
    caption.text, caption.pose.position, caption.scale.z = f"{segment.label}\n{segment.score:.2f}", tail, 0.05
    return [arrow, caption]
