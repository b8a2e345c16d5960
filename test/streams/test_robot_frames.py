"""What TF says beside the camera's pose: where odometry lies, and where the robot's links are."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from streams.messages import OPTICAL, odometry, transform, wall
from streams.test_bag import TF, camera, write_bag
from streams.test_intake import LOOKS_ALONG_X, calibrated, feed, ready

from find3d_ros.errors import InvalidRequest
from find3d_ros.recordings import open_recording
from find3d_ros.scene.scene import Scene
from find3d_ros.streams.settings import CameraConfig
from find3d_ros.streams.transforms import TransformTree


def chain(*frames):
    """Each frame lies 1 m along x from its parent."""
    tree = TransformTree()
    for parent, child in pairwise(frames):
        tree.set_transform(transform(parent, child, 1.0, (1, 0, 0)))
    return tree


@pytest.mark.parametrize(
    ("frames", "settings", "x"),
    [
        (("map", "odom", "base"), {}, 1),
        (("map", "site", "robot1/odom", "base"), {}, 2),
        (("map", "wheels", "base"), {"odom_frame": "wheels"}, 1),
        (("map", "odom", "base"), {"odom_frame": ""}, None),
        (("map", "odom", "base"), {"world_frame": "odom"}, None),
        (("map", "base"), {}, None),
    ],
)
def test_only_an_odometry_frame_below_the_world_is_followed(frames, settings, x):
    (frame,) = feed(calibrated(chain(*frames, OPTICAL), **settings), *wall(1.0))
    assert (None if frame.world_from_odom is None else frame.world_from_odom[0, 3]) == x


def test_odometry_on_a_topic_is_followed_too():
    intake = calibrated(chain("map", "odom"), "map", pose_topic="odom", mount="0 0 0 0 0 0 1")
    intake.add("pose", odometry(1.0, (5, 0, 0)))
    (frame,) = feed(intake, *wall(1.0))
    assert (frame.world_from_odom[0, 3], frame.world_from_camera[0, 3]) == (1, 6)


def test_a_loop_closure_in_a_bag_leaves_one_wall(tmp_path):
    links = [transform("odom", OPTICAL, seconds) for seconds in (1.0, 1.3)]
    links += [transform("map", "odom", t, (0, 0, z)) for t, z in ((1.0, 0), (1.1, 0), (1.2, 0.3), (1.3, 0.3))]
    scene = Scene()
    for frame in open_recording(
        write_bag(tmp_path, [*camera(), ("/tf", TF, SimpleNamespace(transforms=links))])
    ):
        scene.add(frame)
    np.testing.assert_allclose(scene.cloud().points[:, 2], 2.3, atol=1e-3)
    assert [keyframe.stamp for keyframe in scene.snapshot().keyframes] == [1.05]


def test_excluded_links_are_located_at_the_images_stamp_and_waited_for():
    tree = chain("map", "base", "elbow")
    tree.set_transform_static(transform("base", OPTICAL, rotation=LOOKS_ALONG_X))
    intake = calibrated(tree, exclude="elbow /hand 0.08; hand .1;")
    assert not feed(intake, *wall(1.0))
    assert "A frame in exclude cannot be located" in intake.problem()
    assert "'hand'" in intake.problem()
    for seconds, y in ((0.9, 0.0), (1.1, 0.4)):
        tree.set_transform(transform("elbow", "hand", seconds, (0, y, 0.5)))
    (frame,) = ready(intake)
    hand = (-0.2, -0.5, 1)
    np.testing.assert_allclose(frame.robot, [(0, 0, 1, *hand, 0.08), (*hand, *hand, 0.1)], atol=1e-9)


@pytest.mark.parametrize("text", ["hand", "hand wrist", "hand -0.1", "a b c 0.1", "hand 0,1", "hand nan"])
def test_a_malformed_volume_is_refused(text):
    with pytest.raises(InvalidRequest, match="one or two frames and a radius"):
        CameraConfig(exclude=text)
