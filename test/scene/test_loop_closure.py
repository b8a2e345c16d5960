"""Field report 25: `map` -> `odom` jumps between two views of one handle."""

from dataclasses import replace

import numpy as np
import pytest
from scene.stage import ABOVE, AHEAD, LEFT, RIGHT, flat, handle, look, points_near

from find3d_ros.scene.camera import transform
from find3d_ros.scene.scene import Scene
from find3d_ros.simulation.shapes import pose

JUMPS = {"sideways": pose(0.3), "nearer": pose(y=-0.3), "turned": pose(0.2, -0.1, yaw=8)}


def located(frame, world_from_odom=None, drift=None):
    """A frame whose odometry is off by `drift`."""
    world_from_odom, drift = (np.eye(4) if each is None else each for each in (world_from_odom, drift))
    placed = world_from_odom @ drift @ frame.world_from_camera
    return replace(frame, world_from_camera=placed, world_from_odom=world_from_odom)


def handle_by_each_keyframe(scene, eyes):
    """Where each keyframe puts the pixel in which it saw the handle."""
    return [
        transform(keyframe.world_from_camera @ np.linalg.inv(look(0, eye).world_from_camera), handle(0))
        for keyframe, eye in zip(scene.snapshot().keyframes, eyes, strict=True)
    ]


@pytest.mark.parametrize("jump", JUMPS.values(), ids=JUMPS)
def test_keyframes_follow_a_map_that_moves(jump):
    scene = Scene()
    scene.add(located(look(0, LEFT)))
    scene.add(located(look(1, RIGHT)))
    before = scene.snapshot()
    assert not scene.add(located(look(2, RIGHT), jump))
    assert scene.snapshot().revision != before.revision
    assert scene.add(located(look(3, AHEAD), jump))
    found = handle_by_each_keyframe(scene, (LEFT, RIGHT, AHEAD))
    np.testing.assert_allclose(found, [transform(jump, handle(0))] * 3, atol=1e-9)
    assert points_near(scene, transform(jump, handle(0))) > 20
    assert all(keyframe.withheld is None for keyframe in scene.snapshot().keyframes)
    assert [k.id for k in scene.snapshot().keyframes[:2]] == [k.id for k in before.keyframes]
    assert scene.jumps == 1


@pytest.mark.parametrize("drift", JUMPS.values(), ids=JUMPS)
def test_a_closure_that_cancels_drift_leaves_the_old_keyframes_in_place(drift):
    scene = Scene()
    scene.add(located(look(0, LEFT)))
    scene.add(located(look(60, RIGHT), drift=drift))
    scene.add(located(look(61, AHEAD), np.linalg.inv(drift), drift))
    np.testing.assert_allclose(
        handle_by_each_keyframe(scene, (LEFT, RIGHT, AHEAD)), [handle(0)] * 3, atol=1e-9
    )
    assert points_near(scene, handle(0, 0.3)) == 0
    assert points_near(scene, handle(0)) > 20


def test_the_path_between_is_bent_evenly():
    scene, drift = Scene(), pose(y=-0.3)
    scene.add(located(look(0, LEFT)))
    for step in (1, 2):  # Elsewhere, while the drift grows.
        scene.add(located(flat(x=20.0 * step, stamp=10.0 * step), drift=pose(y=-0.1 * step)))
    scene.add(located(look(30, RIGHT), drift=drift))
    scene.add(located(look(31, ABOVE), np.linalg.inv(drift), drift))
    positions = [keyframe.position for keyframe in scene.snapshot().keyframes[1:3]]
    np.testing.assert_allclose(positions, [(20, 0, 0), (40, 0, 0)], atol=1e-9)


def test_a_jump_that_interpolation_spreads_over_frames_is_followed_to_its_end():
    scene = Scene()
    for tick in range(11):
        scene.add(located(look(tick / 30), pose(0.03 * tick)))
    (keyframe,) = scene.snapshot().keyframes
    np.testing.assert_allclose(keyframe.position, np.add(AHEAD, (0.3, 0, 0)), atol=1e-9)


def test_slow_corrections_that_cancel_drift_move_nothing():
    scene = Scene()
    for second in range(20):
        scene.add(located(look(second), pose(0.01 * second), pose(-0.01 * second)))
    (keyframe,) = scene.snapshot().keyframes
    np.testing.assert_allclose(keyframe.position, AHEAD)
    assert scene.jumps == 0


def test_a_late_camera_does_not_undo_the_jump():
    scene, jump = Scene(), pose(0.3)
    scene.add(located(look(0, LEFT)))
    scene.add(located(look(1.1, RIGHT), jump))
    scene.add(located(look(1.0, AHEAD)))
    found = handle_by_each_keyframe(scene, (LEFT, RIGHT, AHEAD))
    np.testing.assert_allclose(found, [transform(jump, handle(0))] * 3, atol=1e-9)


def test_a_loaded_scene_is_not_moved_by_a_new_start_of_odometry():
    scene = Scene()
    scene.add(located(look(0, LEFT)))
    scene.restore(scene.snapshot())
    scene.add(located(look(1, RIGHT), pose(5, 5), pose(-5, -5)))
    np.testing.assert_allclose(handle_by_each_keyframe(scene, (LEFT, RIGHT)), [handle(0)] * 2, atol=1e-9)
