"""Play the room that ships with the package to the nodes, ask for a drawer and for a mug's handle."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.utilities import remove_ros_args
from rich.progress import track
from sensor_msgs.msg import Image

from find3d_ros.demo import OBJECT, PARTS, ROOM, TASK
from find3d_ros.errors import Find3DError
from find3d_ros.output.picture import save_picture
from find3d_ros.recordings import open_recording
from find3d_ros.recordings.gravity import up_of
from find3d_ros.ros.player import Player
from find3d_ros.ros.runtime import LATCHED, ros_context, spinning, wait_until
from find3d_ros.ros.settings import PlayerConfig
from find3d_ros.srv import FindParts, FunctionalSegment
from find3d_ros.streams.images import decode_color

DISCOVERY_PATIENCE = 60.0
ANSWER_PATIENCE = 3600.0
"""The first run downloads the models."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", help="ask this alone")
    parser.add_argument("--out", type=Path, default=Path("find3d_demo.png"), help="the picture to write")
    parser.add_argument("--start-nodes", action="store_true", help="do not expect them to be running")
    args = parser.parse_args(remove_ros_args(sys.argv)[1:])

    with ExitStack() as stack:
        # Nodes that we start get a namespace of their own, out of the way of any that are running.
        namespace = f"/demo_{os.getpid()}" if args.start_nodes else None
        if namespace:
            stack.enter_context(perception_process("-r", f"__ns:={namespace}", "--log-level", "error"))
        stack.enter_context(ros_context(sys.argv))
        player = Player(PlayerConfig(), namespace=namespace)
        stack.enter_context(spinning(player))
        room = open_recording(ROOM)
        for _ in track(player.play(room, up_of(room)), "Playing the room", len(room)):
            pass
        print("Asking. The first run downloads the models.", flush=True)
        task = args.task or TASK
        reply = _ask(player, FunctionalSegment, "functional_segment", task=task)
        _print(f"{task}: {reply.affordance}", reply)
        _save_overlay(player, args.out)
        if not args.task:
            reply = _ask(player, FindParts, "find_parts", object=OBJECT, parts=PARTS)
            _print(f"the {' and '.join(PARTS)} of the {OBJECT}: by the method {reply.method}", reply)
            print(f"  why that method: {reply.method_reason}")
            _save_overlay(player, args.out.with_stem(f"{args.out.stem}_parts"))
    return 0


@contextmanager
def perception_process(*ros_args: str) -> Iterator["subprocess.Popen[bytes]"]:
    """The scene and segmenter nodes, for the length of the block."""
    command = [sys.executable, "-c", "from find3d_ros.ros.main import main; raise SystemExit(main())"]
    with subprocess.Popen([*command, "--ros-args", *ros_args]) as process:
        try:
            yield process
        finally:
            process.terminate()


def _ask(node: Node, kind: Any, service: str, **fields: Any) -> Any:
    client = node.create_client(kind, service)
    if not client.wait_for_service(DISCOVERY_PATIENCE):
        raise Find3DError(f"No node offers {service}.")
    pending = client.call_async(kind.Request(**fields, timeout=ANSWER_PATIENCE))
    wait_until(lambda: pending.done() or not client.service_is_ready(), ANSWER_PATIENCE + DISCOVERY_PATIENCE)
    if not pending.done():
        raise Find3DError("The segmenter node stopped before it answered.")
    if pending.result().error_code:
        raise Find3DError(pending.result().error_msg)
    return pending.result()


def _print(title: str, reply: Any) -> None:
    print(f"{title}, in the frame {reply.header.frame_id}")
    for segment in reply.segments:
        center, approach = (f"({v.x:.3f}, {v.y:.3f}, {v.z:.3f})" for v in (segment.center, segment.approach))
        print(f"  {segment.label} at {center}, approach {approach}")
        print(f"  {1000 * segment.width:.0f} mm wide, motion: {segment.motion.kind}")
        print(f"  score {segment.score:.2f}, {segment.point_count} points from {segment.views} views")


def _save_overlay(node: Node, path: Path) -> None:
    overlays: list[Image] = []
    node.create_subscription(Image, "segment_overlay", overlays.append, LATCHED)
    if not wait_until(lambda: overlays, DISCOVERY_PATIENCE):
        raise Find3DError("Nothing arrived on segment_overlay.")
    path.parent.mkdir(parents=True, exist_ok=True)
    save_picture(decode_color(overlays[-1]), path)
    print(f"Picture: {path.resolve()}", flush=True)
