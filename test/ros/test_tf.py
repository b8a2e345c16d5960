import numpy as np
import pytest
from geometry_msgs.msg import Transform, TransformStamped, Vector3
from rclpy.time import Time
from scipy.spatial.transform import Rotation

from find3d_ros.ros.conversions import header, quaternion, xyz
from find3d_ros.streams.track import pose_from_numbers, pose_numbers
from find3d_ros.streams.transforms import TransformTree

PARENTS = {"odom": "map", "base": "odom", "arm": "base", "camera": "arm", "head": "base"}


def test_lookups_agree_with_tf2():
    theirs, ours, rng = pytest.importorskip("tf2_ros").Buffer(), TransformTree(), np.random.default_rng(0)
    for child, parent in PARENTS.items():
        for stamp in (10**9, *rng.integers(10**9, 2 * 10**9, 5).tolist(), 2 * 10**9):
            rotation = quaternion(Rotation.from_rotvec(rng.normal(size=3)).as_matrix())
            pose = Transform(translation=xyz(Vector3, rng.normal(size=3)), rotation=rotation)
            message = TransformStamped(header=header(parent, stamp), child_frame_id=child, transform=pose)
            for buffer in (theirs, ours):
                (buffer.set_transform_static if child == "camera" else buffer.set_transform)(message, "test")
    for target, source in (("map", "camera"), ("head", "camera"), ("camera", "odom")):
        for stamp in rng.integers(10**9, 2 * 10**9, 10).tolist():
            found = theirs.lookup_transform(target, source, Time(nanoseconds=stamp)).transform
            expected = pose_from_numbers(pose_numbers(found.translation, found.rotation))
            np.testing.assert_allclose(ours.lookup(target, source, stamp), expected, atol=1e-6)
