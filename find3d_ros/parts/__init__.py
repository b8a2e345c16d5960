"""Any part of any object: the Find3D network, and labelling from views."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from find3d_ros.parts.network.model import Find3D

__all__ = ["Find3D"]


def __getattr__(name: str) -> Any:
    """Import torch only when the network is asked for."""
    if name == "Find3D":
        from find3d_ros.parts.network.model import Find3D

        return Find3D
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
