"""The nodes around a ready scene, and blocking calls to them, for speed.py."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node

from find3d_ros import action, srv
from find3d_ros.perception import Perception
from find3d_ros.ros.main import running_nodes
from find3d_ros.ros.runtime import ros_context, spinning

PATIENCE = 120.0


def result_of(future: Any) -> Any:
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    if not done.wait(PATIENCE):
        raise TimeoutError("The nodes did not answer.")
    return future.result()


@contextmanager
def calls(perception: Perception, task: str) -> Iterator[tuple[Callable[[], None], Callable[[], None]]]:
    """A service call and an action call. They go through the middleware, but stay in this process."""
    with ros_context([]), running_nodes(lambda config: perception):
        caller = Node("caller")
        client = caller.create_client(srv.FunctionalSegment, "functional_segment")
        actor = ActionClient(caller, action.FunctionalSegment, "functional_segment")

        def check(reply: Any) -> None:
            if not reply.segments:
                raise RuntimeError(reply.error_msg)

        def by_service() -> None:
            check(result_of(client.call_async(srv.FunctionalSegment.Request(task=task))))

        def by_action() -> None:
            goal = result_of(actor.send_goal_async(action.FunctionalSegment.Goal(task=task)))
            check(result_of(goal.get_result_async()).result)

        with spinning(caller):
            client.wait_for_service(PATIENCE)
            actor.wait_for_server(PATIENCE)
            by_service()
            yield by_service, by_action
