"""Tasks that come while the keyframes still wait. What the models see of them is replayed."""

from dataclasses import replace

import numpy as np
import pytest
from answering.test_growing_scenes import copies, showing

from find3d_ros.config import Config, QueryConfig
from find3d_ros.demo import TASK
from find3d_ros.perception import Perception
from find3d_ros.query.scope import Scope
from find3d_ros.results import Status

pytestmark = pytest.mark.models


@pytest.fixture
def cold(room, monkeypatch):
    """Makes a scene of unindexed rooms, and the list of its keyframes that get indexed."""
    layers, indexed = {}, []

    def replay(keyframes, snapshot, scene, models):
        indexed.extend(keyframes)
        for keyframe in keyframes:
            scene.attach(keyframe, layers[keyframe.id])

    def make(rooms=1, **settings):
        keyframes = copies(room, range(rooms))
        layers.update({each.id: each.layers for each in keyframes})
        perception = Perception(Config(query=QueryConfig(**settings)), room.models)
        return showing(
            room, [replace(each, layers={}, is_routine=True) for each in keyframes], perception
        ), indexed

    monkeypatch.setattr("find3d_ros.graph.backlog.index_keyframes", replay)
    return make


@pytest.mark.parametrize("task", [TASK, "open the top right drawer of the blue cabinet", "open the door"])
def test_a_clear_task_is_answered_as_on_the_whole_scene_and_keeps_its_id(room, cold, task):
    perception, indexed = cold()
    early = perception.segment(task)
    assert (early.status, bool(early.path)) == (Status.OK, bool(room.segment(task).path))
    assert len(indexed) <= 0.6 * len(room.scene.snapshot().keyframes)
    perception.index()
    late = perception.segment(task).segments[0]
    assert late.id == early.segments[0].id
    np.testing.assert_allclose(early.segments[0].center, late.center, atol=0.02)


@pytest.mark.parametrize(
    ("task", "rooms", "status"), [("flush the toilet", 1, Status.NOT_FOUND), (TASK, 2, Status.AMBIGUOUS)]
)
def test_a_refusal_rests_on_every_keyframe(cold, task, rooms, status):
    perception, indexed = cold(rooms)
    assert perception.segment(task).status is status
    assert sorted(each.id for each in indexed) == sorted(
        each.id for each in perception.scene.snapshot().keyframes
    )


@pytest.mark.parametrize(("stop_early", "scope"), [(False, None), (True, Scope(seen_since=-1.0))])
def test_the_setting_or_a_limit_on_age_waits_for_all(cold, stop_early, scope):
    perception, indexed = cold(stop_early=stop_early)
    assert perception.segment(TASK, scope=scope).status is Status.OK
    assert len(indexed) == len(perception.scene.snapshot().keyframes)


def test_the_background_starts_where_a_task_would(cold):
    perception, indexed = cold()
    perception.segment(TASK)
    asked = [each.stamp for each in indexed]
    indexed.clear()
    perception, _ = cold()
    for _ in range(3):
        perception.index_step()
    assert [each.stamp for each in indexed] == asked[:3]
