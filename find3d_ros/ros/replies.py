"""An answer as the fields of a reply, in the frame that the caller asked for."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header

from find3d_ros.msg import Segment as SegmentMessage
from find3d_ros.results import Answer, Cloud, Segment, Status
from find3d_ros.ros.conversions import cloud_message, header, time_message, xyz
from find3d_ros.ros.failures import STATUS_CODES
from find3d_ros.scene.camera import transform
from find3d_ros.streams.headers import SECOND, frame_name
from find3d_ros.streams.transforms import TransformTree


def last_sighting(answer: Answer) -> float:
    """In nanoseconds; 0 after a miss."""
    return max((segment.stamp for segment in answer.segments), default=0.0) * SECOND


def reply_fields(answer: Answer, request: Any, world_frame: str, tree: TransformTree) -> dict[str, Any]:
    """The scene stands still in the world, so a moving target frame is taken at its newest pose."""
    target = frame_name(request.target_frame) or world_frame
    moved_at = tree.newest(target, world_frame)
    target_from_world = tree.lookup(target, world_frame, moved_at or 0)
    stamped = header(target, moved_at or last_sighting(answer))
    return {
        "error_code": STATUS_CODES[answer.status],
        "error_msg": "" if answer.status is Status.OK else answer.reason,
        "header": stamped,
        "affordance": answer.affordance,
        "segments": [
            _segment_message(segment, stamped, target_from_world, request.include_points)
            for segment in answer.segments
        ],
    }


def _segment_message(segment: Segment, stamped: Header, pose: np.ndarray, with_cloud: bool) -> SegmentMessage:
    message = SegmentMessage(
        label=segment.label,
        score=float(segment.score),
        center=xyz(Point, transform(pose, segment.center)),
        approach=xyz(Vector3, pose[:3, :3] @ segment.approach),
        last_seen=time_message(segment.stamp * SECOND),
        views=int(segment.views),
        point_count=len(segment.cloud),
    )
    if with_cloud:
        moved = Cloud(transform(pose, segment.cloud.points), segment.cloud.colors)
        message.cloud = [cloud_message(stamped, moved)]
    return message
