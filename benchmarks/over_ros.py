"""The nodes around a ready scene, and blocking calls to them, for speed.py."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from find3d_ros.msg import ErrorCode
from rclpy.action import ActionClient
from rclpy.node import Node

from find3d_ros import action, srv
from find3d_ros.perception import Perception
from find3d_ros.ros.main import running_nodes
from find3d_ros.ros.runtime import ros_context, spinning

PATIENCE = 120.0
KINDS = {"functional_segment": "FunctionalSegment", "find_parts": "FindParts"}


def result_of(future: Any) -> Any:
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    if not done.wait(PATIENCE):
        raise TimeoutError("The nodes did not answer.")
    return future.result()


@contextmanager
def _clients(perception: Perception, name: str) -> Iterator[tuple[Any, ActionClient]]:
    """Their calls go through the middleware, but stay in this process."""
    with ros_context([]), running_nodes(lambda config: perception):
        caller = Node("caller")
        client = caller.create_client(getattr(srv, KINDS[name]), name)
        actor = ActionClient(caller, getattr(action, KINDS[name]), name)
        with spinning(caller):
            client.wait_for_service(PATIENCE)
            actor.wait_for_server(PATIENCE)
            yield client, actor


@contextmanager
def asking(perception: Perception) -> Iterator[Callable[[str], str]]:
    """From a task to its verdict, through the service."""
    verdicts = {getattr(ErrorCode, name): name.lower() for name in ("NOT_FOUND", "AMBIGUOUS")} | {0: "ok"}
    with _clients(perception, "functional_segment") as (client, _):
        request = srv.FunctionalSegment.Request
        yield lambda task: verdicts[result_of(client.call_async(request(task=task))).error_code]


@contextmanager
def calls(perception: Perception, name: str, **fields: Any) -> Iterator[tuple[Callable[[], None], ...]]:
    """A service call and an action call."""
    with _clients(perception, name) as (client, actor):

        def check(reply: Any) -> None:
            if not reply.segments:
                raise RuntimeError(reply.error_msg)

        def by_service() -> None:
            check(result_of(client.call_async(getattr(srv, KINDS[name]).Request(**fields))))

        def by_action() -> None:
            goal = result_of(actor.send_goal_async(getattr(action, KINDS[name]).Goal(**fields)))
            check(result_of(goal.get_result_async()).result)

        by_service()
        yield by_service, by_action
