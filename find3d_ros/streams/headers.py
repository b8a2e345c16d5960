"""Stamps and frame names. Stamps are integer nanoseconds, so that equal ones compare equal."""

from typing import Any

SECOND = 1_000_000_000


def stamp_of(message: Any) -> int:
    stamp = message.header.stamp
    return int(stamp.sec) * SECOND + int(stamp.nanosec)


def frame_of(message: Any) -> str:
    return frame_name(message.header.frame_id)


def frame_name(frame_id: str) -> str:
    """The name without the leading slash that ROS 1 allowed."""
    return frame_id.lstrip("/")
