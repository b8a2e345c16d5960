import json

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from find3d_ros.cli.main import main
from find3d_ros.parts.shape import Shape
from find3d_ros.parts.views.labeller import decide
from find3d_ros.parts.views.studio import main_axes
from find3d_ros.parts.views.wording import names_body
from find3d_ros.results import Status


def iou(ours, truth):
    return (ours & truth).sum() / (ours | truth).sum()


def is_knob(chest):
    return chest.colors[:, 0] > 200


def test_each_knob_is_a_segment_that_is_approached_from_the_front(perception_with, chest):
    answer = perception_with(method="views").find_parts("chest", ["knob", "wheel"], chest)
    assert (answer.status, answer.method) == (Status.OK, "views")
    assert "Not found on the chest: wheel" in answer.reason
    assert iou(answer.labels == 1, is_knob(chest)) > 0.8
    assert answer.scores[is_knob(chest), 0].mean() > 0.7
    assert not answer.scores[:, 1].any()
    knobs = sorted(answer.segments, key=lambda segment: segment.center[1])
    np.testing.assert_allclose(
        [knob.center for knob in knobs], [(0.36, -0.25, 0), (0.36, 0.25, 0)], atol=0.03
    )
    assert all(knob.approach[0] < -0.9 for knob in knobs)


def test_a_turned_cloud_in_millimetres_without_normals_gives_the_same_part(perception_with, chest):
    points = Rotation.from_rotvec((0.7, -1.1, 0.4)).apply(chest.points) * 1000 + 4e6
    answer = perception_with(method="views").find_parts(
        "chest", ["knob"], Shape.from_arrays(points, chest.colors)
    )
    assert iou(answer.labels == 1, is_knob(chest)) > 0.75


def test_later_queries_reuse_the_photos(perception_with, sight, chest):
    perception = perception_with(method="views")
    absent = perception.find_parts("chest", ["wheel"], chest)
    assert (absent.status, absent.segments, absent.labels.any()) == (Status.NOT_FOUND, (), False)
    looks = sight.looks
    answer = perception.find_parts("chest", ["body", "knob"], chest)
    assert sight.looks == looks
    assert iou(answer.labels == 1, ~is_knob(chest)) > 0.98
    assert "counts as body" in answer.reason


def test_the_smaller_of_two_overlapping_parts_wins():
    door, handle = np.repeat([1.0, 1, 0], [2, 58, 40]), np.repeat([0.8, 0, 0], [2, 58, 40])
    chances = decide(np.column_stack([door, handle]), np.array([True, True]), np.array([False, False]))
    np.testing.assert_array_equal(chances.argmax(axis=1), np.repeat([2, 1, 0], [2, 58, 40]))


@pytest.mark.parametrize(
    ("part", "expected"),
    [("Body", True), ("main housing", True), ("oven body", True), ("door frame", False), ("base", False)],
)
def test_names_for_the_bulk(part, expected):
    assert names_body(part, "oven") is expected


def test_main_axes_follow_a_turned_box(chest):
    turn = Rotation.from_rotvec((0.5, 0.9, -0.3))
    cosines = np.abs(turn.as_matrix().T @ main_axes(turn.apply(chest.normals)))
    np.testing.assert_allclose(cosines.max(axis=0), 1, atol=1e-4)


def test_command_writes_labels_heat_maps_and_a_picture(perception_with, chest, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(
        "find3d_ros.perception.Perception", lambda config: perception_with(method=config.parts.method)
    )
    np.save(tmp_path / "chest.npy", np.hstack([chest.points, chest.colors])[::2])
    arguments = ["--object", "chest", "--parts", "knob, ../wheel,", "--method", "views", "--json"]
    assert main(["parts", str(tmp_path / "chest.npy"), *arguments, "--out", str(tmp_path / "out")]) == 0

    summary = json.loads(capsys.readouterr().out)
    assert (summary["status"], summary["method"], len(summary["instances"])) == ("ok", "views", 2)
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"parts.png", "parts.html", "parts.ply", "heat-01-knob.ply", "heat-02-wheel.ply"}
    labels = trimesh.load(tmp_path / "out" / "parts.ply").metadata["_ply_raw"]["vertex"]["data"]["label"]
    assert summary["parts"] == {"knob": (labels == 1).sum(), "../wheel": 0}
    assert iou(labels == 1, is_knob(chest)[::2]) > 0.6


@pytest.mark.parametrize("spread", [(1, 0, 0), (1, 1, 0)], ids=["line", "plane"])
def test_flat_clouds_without_colour_get_an_answer(perception_with, spread):
    points = np.random.default_rng(0).random((150, 3)) * spread
    answer = perception_with(method="views").find_parts(
        "", ["knob"], Shape.from_arrays(np.vstack([points] * 2))
    )
    assert (answer.status, answer.reason) == (Status.NOT_FOUND, "Not found on the object: knob.")
    assert np.isfinite(answer.scores).all()
