"""From a task or a part name to the 3D points that a robot should act on.

Start at `find3d_ros.perception.Perception`.
"""

from pkgutil import extend_path

# colcon generates `find3d_ros.msg` and `find3d_ros.srv` in its own install folder.
__path__ = extend_path(__path__, __name__)
