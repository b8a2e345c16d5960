from dataclasses import replace

import cv2
import numpy as np
import pytest
from scene.stage import flat

from find3d_ros.errors import InvalidData
from find3d_ros.scene.camera import Camera, transform
from find3d_ros.scene.frame import Frame
from find3d_ros.scene.glance import Glance
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.simulation.shapes import pose

COLOR = Camera(320, 180, 230.0, 228.0, 161.2, 88.7)
NORMAL, OFFSET = np.array([0.3, -0.2, 0.93]), 1.5


def test_projection_agrees_with_opencv_and_rays_undo_it():
    points = np.random.default_rng(0).uniform((-1, -1, 0.5), (1, 1, 3), (50, 3))
    k = np.array([[230, 0, 161.2], [0, 228, 88.7], [0, 0, 1]])
    pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), k, None)[0][:, 0]
    np.testing.assert_allclose(COLOR.project(points), pixels)
    np.testing.assert_allclose(COLOR.rays(pixels) * points[:, 2:], points)
    assert np.isnan(COLOR.project(-points)).all()


def test_resizing_keeps_the_images_outer_corners():
    small = COLOR.resized(64, 48)
    for ours, theirs in [((-0.5, -0.5), (-0.5, -0.5)), ((63.5, 47.5), (319.5, 179.5))]:
        np.testing.assert_allclose(small.rays(np.array(ours)), COLOR.rays(np.array(theirs)))


@pytest.mark.parametrize(
    ("camera", "camera_from_depth"),
    [
        (COLOR, np.eye(4)),
        (Camera(160, 120, 90.0, 91.0, 80.3, 59.1), pose(0.05, -0.01, 0.004, yaw=2, tilt=-1.5)),
        (Camera(640, 480, 390.0, 390.0, 318.0, 242.0), pose(-0.03, tilt=1)),
    ],
    ids=["registered", "coarser", "finer"],
)
def test_a_slanted_plane_lands_where_it_is(camera, camera_from_depth):
    world_from_camera = pose(0.2, -0.1, 0.1, yaw=30, tilt=10)
    world_from_depth = world_from_camera @ camera_from_depth
    u, v = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    rays = np.stack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(u.shape)], axis=-1)
    depth = (OFFSET - NORMAL @ world_from_depth[:3, 3]) / (rays @ world_from_depth[:3, :3].T @ NORMAL)
    color = np.zeros((180, 320, 3), np.uint8)
    frame = Frame(0.0, color, depth, COLOR, camera, world_from_camera, camera_from_depth)

    keyframe = Keyframe.from_frame(frame, 0.25, 5.0)
    pixels = np.random.default_rng(0).uniform((20, 10), (300, 170), (500, 2))
    points = keyframe.unproject(pixels)
    assert np.isfinite(points).mean() > 0.9
    assert np.nanmax(np.abs(points @ NORMAL - OFFSET)) < 0.01
    found = np.isfinite(points[:, 0])
    np.testing.assert_allclose(keyframe.project(points[found])[0], pixels[found], atol=1e-6)
    assert np.nanmax(np.abs(Glance.of_frame(frame, 0.25, 5.0).points() @ NORMAL - OFFSET)) < 0.012


def test_a_near_thing_shifts_by_its_parallax_and_hides_the_background():
    frame = flat(2.0)
    frame.depth[:, 100:110] = 0.5
    keyframe = Keyframe.from_frame(replace(frame, camera_from_depth=pose(0.05)), 0.25, 5.0)
    assert np.flatnonzero(keyframe.depth[120] == 500).tolist() == list(range(126, 136))  # 260 × 0.05 / 0.5


def test_only_real_readings_in_range_become_depth():
    frame = flat(np.nan)
    frame.depth[0, :7] = np.inf, -np.inf, 0, -1, 5.1, 1.0, 5.0
    depth = Keyframe.from_frame(frame, 0.25, 5.0).depth
    assert depth[depth > 0].tolist() == [1000, 5000]


def test_the_projection_matrix_agrees_with_projecting():
    keyframe = Keyframe.from_frame(replace(flat(), world_from_camera=pose(1, 2, 3, yaw=40)), 0.25, 5.0)
    point = transform(keyframe.world_from_camera, np.array([0.3, -0.2, 2.0]))
    x, y, z = keyframe.projection @ np.append(point, 1)
    np.testing.assert_allclose((320 * x / z - 0.5, 240 * y / z - 0.5), keyframe.project(point)[0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"color": np.zeros((240, 320), np.uint8)}, "H×W×3 uint8"),
        ({"depth": np.zeros((240, 320), np.uint16)}, "float metres"),
        ({"depth": np.zeros((120, 160), np.float32)}, "160×120, but its intrinsics are for 320×240"),
        ({"world_from_camera": np.diag([1.0, 1, -1, 1])}, "not a rotation"),
        ({"world_from_camera": pose(1, 2, 3).T}, "last column"),
        ({"world_from_odom": np.full((4, 4), np.nan)}, "finite"),
        ({"robot": np.zeros((2, 4))}, "N×7"),
    ],
)
def test_a_frame_that_would_give_wrong_geometry_is_refused(change, cause):
    with pytest.raises(InvalidData, match=cause):
        replace(flat(), **change)
