import numpy as np
from geometry_msgs.msg import TransformStamped
from ros.harness import OPTICAL, Driver, eventually, points_of
from sensor_msgs.msg import PointCloud2

from find3d_ros.ros.conversions import header, image_message


def link(parent, child, z=0.0):
    message = TransformStamped(header=header(parent, 0), child_frame_id=child)
    message.transform.translation.z = z
    return message


def only_at(clouds, z):
    return clouds and clouds[-1].width and np.allclose(points_of(clouds[-1])["z"], z, atol=0.01)


def test_the_cloud_follows_a_loop_closure_and_says_so(launch, user):
    nodes = launch("world_frame:=map")
    clouds, driver = user.listen(PointCloud2, "scene_cloud"), Driver(user)
    nodes.scene.tree.set_transform_static(link("map", "odom"))
    driver.send_until(lambda: only_at(clouds, 2.0), world="odom")
    (first,) = nodes.perception.scene.snapshot().keyframes
    nodes.scene.tree.set_transform_static(link("map", "odom", 0.3))
    driver.send_until(lambda: only_at(clouds, 2.3), world="odom")
    assert [keyframe.id for keyframe in nodes.perception.scene.snapshot().keyframes] == [first.id]
    eventually(lambda: "keyframes" in user.statuses)
    eventually(lambda: {pair.key: pair.value for pair in user.statuses["keyframes"].values}["jumps"] == "1")


def test_a_box_that_is_taken_away_and_the_arm_are_not_in_the_cloud(launch, user):
    nodes = launch("camera.exclude:='hand 0.4'")
    nodes.scene.tree.set_transform_static(link(OPTICAL, "hand", 0.6))
    clouds, driver = user.listen(PointCloud2, "scene_cloud"), Driver(user)
    depth = np.full((48, 64), 2.0, np.float32)
    depth[5:15, 5:15], depth[20:30, 28:38] = 1.5, 0.6

    def send_until(condition):
        driver.send_until(condition, depth=lambda image: image_message(image.header, depth))

    send_until(lambda: clouds and clouds[-1].width)
    assert 1.49 < points_of(clouds[-1])["z"].min() < 1.51
    depth[5:15, 5:15] = 2.0
    send_until(lambda: only_at(clouds, 2.0))
