"""What `find3d doctor` hears on the live topics."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from find3d_ros.ros.inputs import CameraInput, listen_to_tf
from find3d_ros.ros.runtime import spinning, wait_until
from find3d_ros.streams.intake import Intake
from find3d_ros.streams.settings import CameraConfig
from find3d_ros.streams.transforms import TransformTree


def probe(
    config: CameraConfig, world_frame: str, namespace: str, seconds: float
) -> list[tuple[bool, str, str]]:
    """Rows of (healthy, subject, finding): the running nodes' own, or else those of a look at the camera."""
    node, tree = Node("find3d_doctor", namespace=namespace), TransformTree()
    statuses: dict[str, DiagnosticStatus] = {}

    def take(report: DiagnosticArray) -> None:
        statuses.update(
            {status.name: status for status in report.status if status.hardware_id == "find3d_ros"}
        )

    node.create_subscription(DiagnosticArray, "diagnostics", take, 10)
    _listener = listen_to_tf(node, tree)
    camera = CameraInput(node, Intake(config, tree, world_frame), lambda *frame: None)
    camera.open()
    with spinning(node):
        wait_until(lambda: len({name.partition(":")[0] for name in list(statuses)}) >= 2, seconds)
        images = [name for name, types in node.get_topic_names_and_types() if types[0].endswith("Image")]

    if statuses:
        return [
            (status.level == status.OK, name, status.message) for name, status in sorted(statuses.items())
        ]
    if problem := camera.problem():
        return [(False, "camera", f"{problem} Image topics: {', '.join(images) or 'none'}.")]
    frames, world = camera.intake.counts["frames"], camera.intake.locator.world_frame
    return [(True, "camera", f"{frames} frames in {seconds:g} s, located in {world}.")]
