"""Starts a node, after checking that this Python can run it. It imports the standard library alone."""

import importlib
import importlib.util
import sys

from find3d_ros.errors import Find3DError

LIBRARIES = ("numpy", "scipy", "cv2", "numba", "torch", "transformers")


def require(*modules: str) -> None:
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        advice = (
            "Source ROS 2 and the workspace, or run `make ros` and source scripts/env.sh."
            if "rclpy" in missing
            else "Activate the Python environment that find3d_ros was installed in with pip."
        )
        raise Find3DError(f"{sys.executable} cannot import {', '.join(missing)}. {advice}")


def start(module: str) -> None:
    """Exit with the status of the module's `main`."""
    try:
        require("rclpy", *LIBRARIES)
        sys.exit(importlib.import_module(module).main())
    except Find3DError as error:
        sys.exit(f"find3d_ros: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
