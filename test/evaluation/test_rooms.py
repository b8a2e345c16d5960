import numpy as np
import pytest
from scipy.spatial import KDTree

from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.evaluation import rooms as benchmark
from find3d_ros.evaluation.rooms import rooms, usable_models
from find3d_ros.scene.camera import transform
from find3d_ros.simulation import mobility
from find3d_ros.simulation.shapes import bounds


@pytest.fixture(scope="module")
def room():
    return rooms("tune", 1)[0].read()


def test_a_room_has_a_mix_of_distinct_tasks(room):
    queries = room[0].queries
    present = [query for query in queries if query.instances]
    assert (len(present), len({query.text for query in queries})) == (16, 20)
    assert 8 <= sum("sibling" in query.tags for query in present) <= 12
    assert sum("landmark" in query.tags for query in present) >= 7
    assert {query.tags for query in queries if not query.instances} == {
        ("absent object",),
        ("absent landmark",),
        ("absent sibling",),
    }
    assert all(query.motion == "trans" for query in present if " drawer " in query.text)


def test_every_answer_is_small_and_seen_closely_from_its_front_three_times(room):
    truth, frames = room
    for query in truth.queries:
        for instance in query.instances:
            points, views = truth.points[instance], 0
            assert len(points) >= 20
            assert np.ptp(points, axis=0).max() < 0.25
            for frame in frames:
                offset = points.mean(axis=0) - frame.world_from_camera[:3, 3]
                pixels = frame.camera.project(transform(np.linalg.inv(frame.world_from_camera), points))
                close = 0.65 < np.linalg.norm(offset) < 2.05 and offset @ query.approach > 0
                views += close and frame.camera.contains(pixels).any()
            assert views >= 3, query.text


def test_frames_are_imperfect_but_agree_with_the_laser_scan(room):
    truth, frames = room
    frame = frames[5]
    rows, columns = (index[::50] for index in np.nonzero(frame.depth))
    points = frame.camera.rays(np.stack([columns, rows], axis=1)) * frame.depth[rows, columns, None]
    distances, _ = KDTree(truth.points, balanced_tree=False).query(transform(frame.world_from_camera, points))
    assert 0.003 < np.median(distances) < 0.015
    assert 0.005 < (frame.depth == 0).mean() < 0.15


def test_a_room_repeats_exactly(room):
    truth, frames = rooms("tune", 3)[0].read()
    assert [query.text for query in truth.queries] == [query.text for query in room[0].queries]
    np.testing.assert_array_equal(frames[-1].color, room[1][-1].color)
    np.testing.assert_array_equal(frames[-1].depth, room[1][-1].depth)


def test_splits_share_neither_seeds_nor_models(shared, monkeypatch):
    monkeypatch.setattr(
        benchmark, "_read", lambda seed, models: {seed, *(f for v in models.values() for f in v)}
    )
    tune, report = (
        set().union(*(sample.read() for sample in rooms(split, 5, shared / "data/partnet-mobility")))
        for split in benchmark.SPLITS
    )
    assert min(len(tune), len(report)) > 15
    assert tune.isdisjoint(report)


def test_partnet_models_stand_upright_with_their_handles_in_front(shared):
    catalogue = usable_models(shared / "data/partnet-mobility")
    for folder in catalogue["cabinet"][:8:2] + catalogue["fridge"][:1]:
        item = mobility.load(np.random.default_rng(0), folder)
        assert item.bounds[0, 2] == pytest.approx(0, abs=0.01)
        assert item.elements
        assert all(bounds(element.meshes)[0, 1] < -0.85 * item.size[1] for element in item.elements)


def test_bad_requests_name_their_cause(tmp_path):
    with pytest.raises(InvalidRequest, match="tune, report"):
        rooms("test", 1)
    with pytest.raises(InvalidRequest, match="at least 1"):
        rooms("tune", 0)
    with pytest.raises(InvalidData, match="holds no PartNet-Mobility model"):
        rooms("tune", 1, tmp_path)
