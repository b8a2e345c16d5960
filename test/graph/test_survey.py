from dataclasses import replace

import numpy as np
from scene.stage import AHEAD, flat, look, scanned

from find3d_ros.graph.survey import Survey
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Snapshot


def wall(x, metres=2.0, **options):
    frame = flat(metres, x, **options)
    return replace(Keyframe.from_frame(frame, 0.25, 5.0), is_routine=True)


def needed(keyframes, indexed=()):
    snapshot = Snapshot((*indexed, *keyframes), np.array([0.0, -1.0, 0.0]))
    return [keyframes.index(each) for each in Survey().needed(snapshot, keyframes)]


def test_a_few_views_stand_for_a_slow_pass_along_a_wall():
    places = np.arange(60) * 0.1
    chosen = places[needed([wall(x) for x in places])]
    assert len(chosen) <= 6
    assert np.diff(np.sort(chosen)).max() < 320 / 260 * 2.0  # The width of a view.


def test_a_place_that_one_keyframe_shows_is_not_lost_among_many():
    assert 3 in needed([wall(50.0 * (index == 3)) for index in range(40)])


def test_a_far_view_does_not_stand_for_a_close_one():
    assert needed([wall(0, 1.0), wall(0, 4.0)]) == [1, 0]


def test_bare_walls_and_what_is_indexed_are_passed_over():
    bare = wall(10, color=np.full((240, 320, 3), 200, np.uint8))
    assert needed([bare, wall(20), wall(30), wall(0)], [wall(20)]) == [3, 2]


def test_keyframes_without_depth_need_nothing():
    assert needed([wall(x, 0.0) for x in range(3)]) == [2]


def test_a_keyframe_that_shows_a_change_is_never_passed_over():
    scene = scanned()
    assert scene.add(look(5, AHEAD, pulled=0.2))
    snapshot = scene.snapshot()
    *others, changed = snapshot.keyframes
    assert [each.is_routine for each in snapshot.keyframes] == [True] * len(others) + [False]
    twins = [replace(changed, is_routine=True) for _ in range(2)]
    keyframes = (*others, twins[0], changed, twins[1])
    chosen = Survey().needed(replace(snapshot, keyframes=keyframes), keyframes)
    assert changed in chosen
    assert twins[0] not in chosen
