"""Real nodes on real middleware, with a stand-in for the models."""

import array
import queue
import threading

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PoseStamped
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image

from find3d_ros import action, srv
from find3d_ros.errors import NoData
from find3d_ros.perception import Perception
from find3d_ros.results import Answer, Cloud, Segment, Status, View
from find3d_ros.ros.conversions import header, image_message, info_message, xyz
from find3d_ros.ros.runtime import LATCHED, wait_until
from find3d_ros.scene.camera import Camera
from find3d_ros.scene.frame import Frame
from find3d_ros.streams.settings import CameraConfig

PATIENCE = 120.0
CAMERA = Camera(64, 48, 50.0, 50.0, 31.5, 23.5)
COLOR = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
OPTICAL = "camera_optical_frame"


def eventually(condition):
    assert wait_until(condition, PATIENCE)


def result_of(future):
    eventually(future.done)
    return future.result()


def wall(x=0.0, metres=2.0):
    """A frame of a wall along z, seen from (x, 0, 0)."""
    pose = np.eye(4)
    pose[0, 3] = x
    return Frame(1.0 + x, COLOR, np.full((48, 64), metres, np.float32), CAMERA, CAMERA, pose)


def points_of(message):
    kinds = {7: "<f4", 6: "<u4"}
    return np.frombuffer(message.data, [(field.name, kinds[field.datatype]) for field in message.fields])


def centroid(message):
    points = points_of(message)
    return np.array([points[axis].mean() for axis in "xyz"])


class WithoutModels(Perception):
    """The real scene. Every task finds a handle in the middle of its cloud, unless a test steers it."""

    def __init__(self, config):
        super().__init__(config)
        self.gate = threading.Event()
        """Queries wait inside their first stage while this is clear."""
        self.gate.set()
        self.failures = queue.SimpleQueue()
        self.status = Status.OK
        self.started, self.finished = [], []

    def warm_up(self):
        pass

    def index_step(self):
        return False

    def segment(self, task, method=None, on_stage=None):
        self.started.append(task)
        on_stage("locate")
        assert self.gate.wait(PATIENCE)
        on_stage("lift")
        if not self.failures.empty():
            raise self.failures.get()
        if not len(cloud := self.scene.cloud()):
            raise NoData("The scene is empty.")
        self.finished.append(task)
        if self.status is Status.NOT_FOUND:
            return Answer(task, self.status, "There is no such thing.")
        center = cloud.points.mean(axis=0)
        patch = Cloud(center + np.float32([[-0.05, 0, 0], [0.05, 0, 0]]), cloud.colors[:2])
        view = View(COLOR, COLOR[..., 0] > 200)
        handle = Segment("handle", np.float32(0.5), patch, center, np.array([0, 0, 1]), 7.25, 3, view)
        return Answer(task, self.status, "Two drawers fit.", (handle,), "hook_pull")


class User(Node):
    """What a robot's other nodes do."""

    def __init__(self, namespace):
        super().__init__("user", namespace=namespace)
        self.statuses = {}
        self._clients_by_name = {}
        self.create_subscription(DiagnosticArray, "diagnostics", self._take_report, 10)
        self._action = ActionClient(self, action.FunctionalSegment, "functional_segment")

    def _take_report(self, report):
        self.statuses.update({status.name.partition(": ")[2]: status for status in report.status})

    def diagnosis(self, part):
        return self.statuses[part].message if part in self.statuses else ""

    def request(self, kind, service, /, **fields):
        if service not in self._clients_by_name:
            self._clients_by_name[service] = self.create_client(kind, service)
        assert self._clients_by_name[service].wait_for_service(PATIENCE)
        return self._clients_by_name[service].call_async(kind.Request(**fields))

    def call(self, kind, service, /, **fields):
        return result_of(self.request(kind, service, **fields))

    def ask_later(self, task="open the drawer", **fields):
        return self.request(srv.FunctionalSegment, "functional_segment", task=task, **fields)

    def ask(self, task="open the drawer", **fields):
        return result_of(self.ask_later(task, **fields))

    def send_goal(self, task="open the drawer", **fields):
        """The accepted goal, and the list that its stages arrive in."""
        stages = []
        assert self._action.wait_for_server(PATIENCE)
        goal = action.FunctionalSegment.Goal(task=task, **fields)
        sent = self._action.send_goal_async(goal, lambda message: stages.append(message.feedback.stage))
        return result_of(sent), stages

    def listen(self, kind, topic):
        """The list that a latched topic's messages arrive in."""
        messages = []
        self.create_subscription(kind, topic, messages.append, LATCHED)
        return messages


class Driver:
    """A camera that looks at a wall."""

    def __init__(self, node, config=None, qos=None, without=(), **types):
        types = {"color": Image, "depth": Image, "color_info": CameraInfo, "depth_info": CameraInfo} | types
        types.setdefault("pose", PoseStamped)
        self.publishers = {
            kind: node.create_publisher(types[kind], topic, qos or QoSProfile(depth=10))
            for kind, topic in (config or CameraConfig()).topics().items()
            if kind not in without
        }
        self.stamp = 10**9

    def send(self, x=0.0, world="map", **replacements):
        self.stamp += 10**8
        stamped, frame = header(OPTICAL, self.stamp), wall(x)
        pose = PoseStamped(header=header(world, self.stamp))
        pose.pose.position = xyz(Point, (x, 0, 0))
        messages = {
            "pose": pose,
            "color_info": info_message(stamped, CAMERA),
            "depth_info": info_message(stamped, CAMERA),
            "color": image_message(stamped, frame.color),
            "depth": image_message(stamped, frame.depth),
        }
        for kind, publisher in self.publishers.items():
            publisher.publish(replacements.get(kind, lambda message: message)(messages[kind]))

    def send_until(self, condition, **options):
        eventually(lambda: condition() or self.send(**options))


def octets(data):
    return array.array("B", bytes(data))
