"""Whole queries with the real models, in the room that ships with the package."""

import gc
import json
import shutil
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from find3d_ros.cli.main import main
from find3d_ros.config import Config, ModelConfig
from find3d_ros.demo import ROOM, TASK
from find3d_ros.errors import InvalidRequest, ModelError, NoData, Stale
from find3d_ros.perception import Perception
from find3d_ros.query.scope import Scope
from find3d_ros.results import Status

pytestmark = pytest.mark.models
TRUTH = {f"{each['object']}/{each['part']}": each for each in json.loads((ROOM / "truth.json").read_text())}


def hits(answer):
    def name_of(segment):
        distance, name = min((np.linalg.norm(segment.center - e["center"]), n) for n, e in TRUTH.items())
        return name if distance < 0.05 else None

    return [name_of(segment) for segment in answer.segments]


@pytest.mark.parametrize(
    ("task", "expected", "motion"),
    [
        (TASK, "brown cabinet/bottom drawer", "slide"),
        ("Please pull the second drawer of the wooden dresser", "brown cabinet/middle drawer", "slide"),
        ("open the top right drawer of the blue cabinet", "blue cabinet/top right drawer", "slide"),
        ("open the bottom drawer under the lamp", "blue cabinet/bottom left drawer", "slide"),
        ("open the door", "white door/door", "turn"),
        ("turn on the ceiling light", "light switch/light switch", "unknown"),
        ("plug the charger into the socket", "socket/socket", "unknown"),
        ("pick up the red mug", "mug/mug", "unknown"),
    ],
)
def test_finds_the_element(room, task, expected, motion):
    answer = room.segment(task)
    assert (answer.status, hits(answer)) == (Status.OK, [expected])
    assert answer.probability >= 1 - room.config.query.max_risk
    (segment,), approach = answer.segments, TRUTH[expected]["approach"]
    assert segment.motion.kind == motion
    if approach:
        assert segment.approach @ approach > np.cos(np.radians(5))
    if motion == "slide":
        assert segment.motion.axis @ approach < -0.99


@pytest.mark.parametrize(
    ("task", "missing"),
    [
        ("flush the toilet", "toilet"),
        ("open the top drawer of the cabinet with the laptop on top", "laptop"),
        ("open the top drawer of the green cabinet", "green"),
        ("open the fourth drawer of the cabinet with the TV on top", "fourth"),
        ("unplug the washing machine", "No "),
    ],
)
def test_says_what_is_missing(room, task, missing):
    answer = room.segment(task)
    assert (answer.status, answer.segments) == (Status.NOT_FOUND, ())
    assert missing in answer.reason
    assert answer.seen.mask.any()


def test_several_matches_are_ambiguous_unless_any_will_do(room):
    answer = room.segment("open the top drawer")
    assert answer.status is Status.AMBIGUOUS
    assert set(hits(answer)) == {name for name in TRUTH if "/top" in name}
    assert answer.probability < 0.5
    for segment, name in zip(answer.segments, hits(answer), strict=True):
        again = room.segment(f"open {segment.phrase}")
        assert (again.status, hits(again)) == (Status.OK, [name])
    assert room.segment("open a drawer").status is Status.OK


def test_words_that_were_not_understood_never_give_ok(room):
    assert room.segment(f"{TASK} but not the broken one").status is Status.AMBIGUOUS


def test_a_region_settles_an_ambiguity_but_does_not_recount(room):
    top, middle = (tuple(TRUTH[f"brown cabinet/{row} drawer"]["center"]) for row in ("top", "middle"))
    answer = room.segment("open the top drawer", scope=Scope(top, 0.5))
    assert (answer.status, hits(answer)) == (Status.OK, ["brown cabinet/top drawer"])
    assert room.segment("open the top drawer", scope=Scope(middle, 0.1)).status is Status.NOT_FOUND


def test_an_old_answer_is_refused_on_request(room):
    stamp = room.segment(TASK).segments[0].stamp
    assert room.segment(TASK, scope=Scope(seen_since=stamp)).status is Status.OK
    with pytest.raises(Stale):
        room.segment(TASK, scope=Scope(seen_since=stamp + 1))


def test_an_element_keeps_its_id_under_another_wording(room):
    tasks = TASK, "open the third drawer of the brown cabinet", "open the door"
    first, again, other = (room.segment(task).segments[0].id for task in tasks)
    assert first == again != other


def test_the_papers_method_finds_what_has_no_siblings(room):
    answer = room.segment("plug the charger into the socket", "paper")
    assert answer.status is Status.OK
    distances = np.linalg.norm(answer.segments[0].cloud.points - TRUTH["socket/socket"]["center"], axis=1)
    assert np.median(distances) < 0.06


class Vlm:
    """Gives one verdict on everything."""

    def __init__(self, verdict):
        self.verdict, self.asked = verdict, []

    def confirm(self, images, description):
        self.asked.append(description)
        return [self.verdict] * len(images)


def test_a_vlms_word_is_one_more_feature(room, monkeypatch):
    answers = []
    for verdict in (True, None, False):
        monkeypatch.setattr(room.models, "pointer", vlm := Vlm(verdict))
        answers.append(room.segment(TASK))
        assert vlm.asked == ["the handle of a drawer"]
    assert answers[0].probability > answers[1].probability > answers[2].probability
    assert [answer.status is Status.OK for answer in answers] == [True, True, False]


@pytest.mark.parametrize(("verdict", "is_ok"), [(True, True), (None, False), (False, False)])
def test_only_a_vlm_can_read_a_marking(room, monkeypatch, verdict, is_ok):
    task = 'open the door marked "exit"'
    assert room.segment(task).status is Status.AMBIGUOUS
    monkeypatch.setattr(room.models, "pointer", Vlm(verdict))
    assert (room.segment(task).status is Status.OK) == is_ok


def test_the_graph_holds_the_room_and_a_task_may_name_a_node(room):
    graph = room.describe()
    assert {"tv", "lamp", "mug", "cabinet", "room door", "switch", "socket"} <= {
        node.name for node in graph.likely()
    }
    drawers = [node for node in graph.likely() if node.name == "drawer" and node.parts]
    assert sorted(
        len([d for d in drawers if graph.parents[d] is chest])
        for chest in {graph.parents[d] for d in drawers}
    ) == [3, 4]
    for drawer in drawers:
        answer = room.segment(f"open node {graph.ids[drawer]}")
        assert (answer.status, answer.segments[0].id) == (Status.OK, graph.ids[drawer.parts[0]])
    mug = next(node for node in graph.likely() if node.name == "mug")
    assert hits(room.segment(f"pick up node {graph.ids[mug]}")) == ["mug/mug"]
    assert room.segment("open node 999999").status is Status.NOT_FOUND
    assert room.segment(f"unlock node {graph.ids[drawers[0]]}").status is Status.NOT_FOUND


def test_a_prepared_scene_answers_without_looking_at_any_picture(room, monkeypatch):
    for model, method in (
        ("detector", "encode"),
        ("embedder", "images"),
        ("segmenter", "encode"),
        ("panels", "maps"),
    ):
        monkeypatch.setattr(getattr(room.models, model), method, lambda *_: pytest.fail("ran a model"))
    assert hits(room.segment("open the top left drawer of the blue cabinet below the picture")) == [
        "blue cabinet/top left drawer"
    ]


def test_describe_lists_and_draws_the_saved_graph(room, tmp_path, capsys, monkeypatch):
    room.save(tmp_path / "room.scene")
    monkeypatch.setattr("find3d_ros.perception.Models", lambda config: room.models)
    assert main(["describe", str(tmp_path / "room.scene"), "--json", "--out", str(tmp_path)]) == 0
    graph = room.describe()
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [
        graph.summary(node) for node in graph.likely()
    ]
    assert Image.open(tmp_path / "graph.png").width >= 960


def test_one_bad_task_costs_only_itself(room, tmp_path, capsys, monkeypatch):
    room.save(tmp_path / "room.scene")
    monkeypatch.setattr("find3d_ros.perception.Models", lambda config: room.models)
    assert main(["segment", str(tmp_path / "room.scene"), "123", TASK, "--json"]) == 1
    assert [row["status"] for row in map(json.loads, capsys.readouterr().out.splitlines())] == ["error", "ok"]


def test_a_saved_scene_gives_the_same_answer_through_the_command(room, tmp_path, capsys, monkeypatch):
    room.save(tmp_path / "room.scene")
    monkeypatch.setattr("find3d_ros.perception.Models", lambda config: room.models)
    monkeypatch.setattr("find3d_ros.graph.backlog.index_keyframes", lambda *_: pytest.fail("indexed again"))
    out = tmp_path / "out"
    assert (
        main(
            [
                "segment",
                str(tmp_path / "room.scene"),
                TASK,
                "flush the toilet/../..",
                "--json",
                "--out",
                str(out),
            ]
        )
        == 0
    )
    found, absent = map(json.loads, capsys.readouterr().out.splitlines())
    assert found["instances"] == room.segment(TASK).summary()["instances"]
    assert (absent["status"], absent["instances"]) == ("not_found", [])
    assert len(list(out.iterdir())) == 6
    assert Image.open(min(out.glob("*.png"))).height > 480
    cloud = trimesh.load(min(out.glob("*.ply")))
    labelled = cloud.vertices[cloud.metadata["_ply_raw"]["vertex"]["data"]["label"] == 1]
    np.testing.assert_allclose(labelled.mean(axis=0), found["instances"][0]["center"], atol=0.02)


def test_a_task_with_known_nouns_on_a_saved_scene_needs_no_torch(room, tmp_path):
    room.save(tmp_path / "room.scene")
    script = "import sys, find3d_ros.cli.main as m; m.main(sys.argv[1:]); assert 'torch' not in sys.modules"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "segment", tmp_path / "room.scene", TASK, "--json"]
    )
    assert json.loads(printed)["path"] == room.segment(TASK).summary()["path"] != []


def test_queries_keep_no_keyframe_alive(room):
    """Not even until the next full collection, which is rare in a process that holds torch."""
    perception = Perception(models=room.models)
    snapshot = room.scene.snapshot()
    perception.scene.restore(replace(snapshot, keyframes=tuple(map(replace, snapshot.keyframes))))
    alive = weakref.WeakSet(perception.scene.snapshot().keyframes)
    gc.disable()
    try:
        for task in (TASK, "open the door", "flush the toilet", "open the drawer next to the sofa"):
            perception.segment(task)
        perception.scene.restore(snapshot)
        perception.segment("flush the toilet")
        assert not alive
    finally:
        gc.enable()


def test_build_overwrites_nothing_but_a_scene(tmp_path, capsys):
    notes = shutil.copy(ROOM / "truth.json", tmp_path)
    assert main(["build", str(ROOM), "-o", notes]) == 1
    assert "not a scene file" in capsys.readouterr().err


def test_errors_say_what_to_do(room, tmp_path):
    with pytest.raises(InvalidRequest, match="say what to find"):
        room.segment("  ")
    with pytest.raises(InvalidRequest, match="default, paper"):
        room.segment(TASK, "best")
    with pytest.raises(NoData, match="Add frames"):
        Perception().segment(TASK)
    with pytest.raises(ModelError, match="Cannot load"):
        Perception(Config(models=ModelConfig(detector=str(tmp_path)))).warm_up()
