"""What every recording offers, and what the user may have to tell about one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from find3d_ros.errors import InvalidRequest
from find3d_ros.scene.frame import Frame

Intrinsics = tuple[float, float, float, float]
"""fx, fy, cx, cy, in pixels."""


@dataclass(frozen=True)
class RecordingOptions:
    """Each option that is set overrides what the recording itself says."""

    intrinsics: Intrinsics | None = None
    depth_intrinsics: Intrinsics | None = None
    """For depth that is not registered to colour."""
    depth_scale: float | None = None
    """Depth units per metre."""
    up: tuple[float, float, float] | None = None
    """Against gravity, in the recording's world frame. Estimated unless given."""

    def __post_init__(self) -> None:
        if self.depth_scale is not None and not 0 < self.depth_scale < math.inf:
            raise InvalidRequest(
                f"The depth scale is {self.depth_scale}; give units per metre, such as 1000."
            )


class Recording(Protocol):
    """Frames in time order. It can be iterated more than once."""

    @property
    def options(self) -> RecordingOptions: ...

    def __iter__(self) -> Iterator[Frame]: ...

    def __len__(self) -> int: ...
