import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scene.stage import flat

from find3d_ros.config import SceneConfig
from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Scene
from find3d_ros.simulation.shapes import pose


def blurred(frame):
    return replace(frame, color=cv2.GaussianBlur(frame.color, (9, 9), 3))


def stamps(scene):
    return [keyframe.stamp for keyframe in scene.snapshot().keyframes]


def size(scene):
    return sum(keyframe.nbytes for keyframe in scene.snapshot().keyframes)


def test_a_pan_keeps_few_frames_and_all_of_the_wall():
    scene = Scene()
    kept = sum(scene.add(flat(x=0.02 * step, stamp=step / 30)) for step in range(200))
    assert 4 <= kept <= 30
    x = np.sort(scene.cloud().points[:, 0])
    assert x[0] < -1.2
    assert x[-1] > 4.7
    assert np.diff(x).max() < 0.02


def test_a_closer_look_is_new():
    scene = Scene()
    scene.add(flat(2.5))
    assert scene.add(replace(flat(0.7), world_from_camera=pose(z=1.8)))


def test_a_sharper_frame_of_the_same_view_replaces_the_last():
    scene = Scene()
    assert scene.add(blurred(flat(stamp=0.0)))
    assert scene.add(flat(stamp=1.0))
    assert not scene.add(blurred(flat(stamp=2.0)))
    assert stamps(scene) == [1.0]


def test_a_sharper_frame_with_someone_in_it_replaces_nothing():
    scene, frame = Scene(), flat(stamp=1.0)
    scene.add(blurred(flat(stamp=0.0)))
    scene.add(blurred(flat(stamp=0.9)))
    frame.depth[:, 100:130] = 1.0
    scene.add(frame)
    assert 0.0 in stamps(scene)


@pytest.mark.parametrize("metres", [0.0, np.nan, np.inf, -1.0, 6.0])
def test_a_frame_without_depth_is_not_kept(metres):
    scene = Scene()
    assert not scene.add(flat(metres))
    assert len(scene.cloud()) == 0


def test_eviction_holds_the_cap_and_keeps_every_place():
    scene, places = Scene(SceneConfig(max_memory_mb=16, min_novelty=0.0)), range(0, 50, 5)
    for x in [*places, *[45] * 60]:
        assert scene.add(flat(x=float(x)))
        assert size(scene) <= scene.max_keyframe_bytes
    assert len(stamps(scene)) < 70
    assert {keyframe.position[0] for keyframe in scene.snapshot().keyframes} == set(places)


def test_layers_count_towards_the_cap_but_are_no_revision():
    scene = Scene(SceneConfig(max_memory_mb=16))
    for x in range(0, 20, 5):
        scene.add(flat(x=float(x)))
    snapshot = scene.snapshot()
    scene.attach(snapshot.keyframes[0], {"small": np.zeros(10)})
    assert scene.snapshot().revision == snapshot.revision
    for keyframe in snapshot.keyframes:
        scene.attach(keyframe, {"large": np.zeros(4 << 20, np.uint8)})
    assert len(stamps(scene)) == 2
    assert size(scene) <= scene.max_keyframe_bytes


def test_a_snapshot_does_not_wait_for_a_frame_that_is_being_added(monkeypatch):
    scene, inside, done, real = Scene(), threading.Event(), threading.Event(), Keyframe.from_frame
    scene.add(blurred(flat(stamp=0.0)))

    def held(*arguments):
        inside.set()
        assert done.wait(60)
        return real(*arguments)

    monkeypatch.setattr(Keyframe, "from_frame", held)
    adding = threading.Thread(target=scene.add, args=[flat(stamp=1.0)])
    adding.start()
    assert inside.wait(60)
    assert stamps(scene) == [0.0]
    done.set()
    adding.join()
    assert stamps(scene) == [1.0]


def test_a_scene_that_does_not_fit_is_refused_whole():
    small, large = Scene(SceneConfig(max_memory_mb=16)), Scene()
    small.add(flat(stamp=7.0))
    large.add(flat())
    large.attach(large.snapshot().keyframes[0], {"large": np.zeros(20 << 20, np.uint8)})
    with pytest.raises(InvalidData, match=r"max_memory_mb to \d\d"):
        small.restore(large.snapshot())
    assert stamps(small) == [7.0]


def test_clearing_forgets_coverage_but_not_up():
    scene = Scene()
    scene.up = (0, -2, 0)
    scene.add(flat())
    scene.clear()
    assert len(scene.cloud()) == 0
    assert scene.add(flat())
    assert scene.snapshot().up.tolist() == [0, -1, 0]


@pytest.mark.parametrize("up", [(0, 0, 0), (0, 1), (0, np.nan, 1)])
def test_up_must_be_a_direction(up):
    with pytest.raises(InvalidRequest, match="three finite numbers"):
        Scene().up = up
