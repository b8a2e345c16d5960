import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from find3d_ros.msg import ErrorCode
from geometry_msgs.msg import Point
from ros.harness import Driver, WithoutModels, centroid, eventually, points_of, result_of, vector, wall
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, PointCloud2
from streams.messages import transform
from visualization_msgs.msg import Marker, MarkerArray

from find3d_ros.errors import ModelError
from find3d_ros.results import Status
from find3d_ros.ros.conversions import time_message


def test_an_answer_is_returned_and_latched(nodes, user):
    reply = user.ask()
    (handle,) = reply.segments
    assert (reply.error_code, reply.error_msg, reply.affordance) == (ErrorCode.NONE, "", "hook_pull")
    assert (reply.header.frame_id, reply.header.stamp) == ("map", time_message(7.25e9))
    assert (handle.label, handle.score, handle.views, handle.point_count) == ("handle", 0.5, 3, 2)
    np.testing.assert_allclose(vector(handle.center), (0, 0, 2), atol=0.03)
    assert vector(handle.approach) == (0, 0, 1)
    assert not handle.cloud

    masks, markers = user.listen(PointCloud2, "functional_mask"), user.listen(MarkerArray, "segment_markers")
    overlays = user.listen(Image, "segment_overlay")
    eventually(lambda: masks and markers and overlays)
    np.testing.assert_allclose(centroid(masks[0]), vector(handle.center), atol=1e-5)
    assert points_of(masks[0])[["label", "score"]].tolist() == [(0, 0.5)] * 2
    assert [marker.action for marker in markers[0].markers] == [Marker.DELETEALL] + [Marker.ADD] * 3


def test_a_miss_empties_the_mask_and_candidates_are_no_success(nodes, user):
    masks = user.listen(PointCloud2, "functional_mask")
    nodes.perception.status = Status.AMBIGUOUS
    reply = user.ask()
    assert (reply.error_code, reply.error_msg, len(reply.segments)) == (
        ErrorCode.AMBIGUOUS,
        "Two drawers fit.",
        1,
    )
    eventually(lambda: masks and masks[-1].width)
    nodes.perception.status = Status.NOT_FOUND
    assert user.ask().error_code == ErrorCode.NOT_FOUND
    eventually(lambda: masks[-1].width == 0)


def test_target_frame_moves_the_whole_reply(nodes, user):
    refused = user.ask(target_frame="base_link")
    assert refused.error_code == ErrorCode.TF_ERROR
    assert "'map' to 'base_link'" in refused.error_msg
    quarter_turn_about_y = (0, 0.5**0.5, 0, 0.5**0.5)
    nodes.scene.tree.set_transform(transform("map", "base_link", 99.0, (0, 0, 0.5), quarter_turn_about_y))
    reply = user.ask(target_frame="base_link", include_points=True)
    (handle,) = reply.segments
    assert (reply.header.frame_id, reply.header.stamp.sec, handle.last_seen.sec) == ("base_link", 99, 7)
    np.testing.assert_allclose(vector(handle.center), (-1.5, 0, 0), atol=0.03)
    np.testing.assert_allclose(vector(handle.approach), (-1, 0, 0), atol=1e-9)
    np.testing.assert_allclose(centroid(handle.cloud[0]), vector(handle.center), atol=1e-5)


def test_a_bad_request_is_refused(nodes, user):
    nan = float("nan")
    for fields in (
        {"task": " "},
        {"timeout": -1.0},
        {"timeout": nan},
        {"max_age": -1.0},
        {"region_radius": nan},
        {"region_center": Point(x=1.0)},
        {"region_center": Point(x=nan), "region_radius": 1.0},
    ):
        assert user.ask(**fields).error_code == ErrorCode.INVALID_REQUEST, fields
    assert not nodes.perception.started


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), ErrorCode.MODEL_ERROR),
        (MemoryError(), ErrorCode.MODEL_ERROR),
        (ModelError("The server is down."), ErrorCode.MODEL_ERROR),
        (ZeroDivisionError("a bug"), ErrorCode.INTERNAL_ERROR),
    ],
)
def test_a_failure_costs_one_query(nodes, user, failure, code):
    nodes.perception.failures.put(failure)
    reply = user.ask()
    assert reply.error_code == code
    assert str(failure) in reply.error_msg
    assert user.ask().error_code == ErrorCode.NONE


def test_a_missing_model_is_reported_and_the_node_lives(launch, user):
    class Offline(WithoutModels):
        def warm_up(self):
            raise ModelError("Cannot load the model 'owl'.")

    launch(perception=Offline).perception.scene.add(wall())
    eventually(lambda: "'owl'" in user.diagnosis("models"))
    assert user.ask().error_code == ErrorCode.NONE
    eventually(lambda: user.diagnosis("models") == "Ready.")


def test_goals_in_a_row_and_at_once_are_all_answered(nodes, user):
    results = [result_of(user.send_goal()[0].get_result_async()) for _ in range(3)]
    together = [user.send_goal()[0].get_result_async() for _ in range(2)]
    results += map(result_of, together)
    assert [(r.status, len(r.result.segments)) for r in results] == [(GoalStatus.STATUS_SUCCEEDED, 1)] * 5


def test_the_queue_is_bounded(nodes, user):
    nodes.perception.gate.clear()
    pending = [user.ask_later()]
    eventually(lambda: nodes.perception.started)
    pending += [user.ask_later(), user.ask_later()]
    eventually(lambda: nodes.worker.waiting == 2)
    assert user.ask().error_code == ErrorCode.BUSY
    nodes.perception.gate.set()
    assert [result_of(future).error_code for future in pending] == [ErrorCode.NONE] * 3


def test_a_time_out_answers_while_the_model_still_runs(nodes, user):
    nodes.perception.gate.clear()
    assert user.ask("slow", timeout=0.2).error_code == ErrorCode.TIMEOUT
    nodes.perception.gate.set()
    assert user.ask("next").error_code == ErrorCode.NONE
    assert nodes.perception.finished == ["next"]


def test_intake_feedback_and_cancel_work_during_a_query_under_a_fast_clock(launch, user):
    nodes = launch("use_sim_time:=true")
    clock, ticks = user.create_publisher(Clock, "/clock", 1), iter(range(10**9, 10**15, 10**6))
    user.create_timer(0.001, lambda: clock.publish(Clock(clock=time_message(next(ticks)))))
    eventually(lambda: nodes.segmenter.get_clock().now().nanoseconds)
    nodes.perception.scene.add(wall())
    nodes.perception.gate.clear()

    goal, stages = user.send_goal("slow")
    eventually(lambda: "locate" in stages)
    Driver(user).send_until(lambda: len(nodes.perception.scene.snapshot().keyframes) == 2, x=5.0)
    eventually(lambda: user.diagnosis("keyframes").startswith("2 "))
    goal.cancel_goal_async()
    outcome = result_of(goal.get_result_async())
    assert (outcome.status, outcome.result.error_code) == (GoalStatus.STATUS_CANCELED, ErrorCode.CANCELLED)

    nodes.perception.gate.set()
    assert user.ask("next").error_code == ErrorCode.NONE
    assert nodes.perception.finished == ["next"]
