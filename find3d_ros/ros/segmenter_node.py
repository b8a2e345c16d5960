"""The node that answers queries."""

from dataclasses import fields
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from rclpy.publisher import Publisher
from sensor_msgs.msg import PointCloud2

from find3d_ros.action import FunctionalSegment as FunctionalAction
from find3d_ros.config import Config
from find3d_ros.errors import InvalidRequest, NoData
from find3d_ros.perception import Perception
from find3d_ros.results import Answer, Status
from find3d_ros.ros.display import Display
from find3d_ros.ros.failures import failure_fields
from find3d_ros.ros.managed import ManagedNode
from find3d_ros.ros.query_server import OnStage, Query, QueryServer
from find3d_ros.ros.replies import reply_fields
from find3d_ros.ros.runtime import LATCHED
from find3d_ros.ros.scene_node import SceneNode
from find3d_ros.ros.settings import SegmenterNodeConfig
from find3d_ros.ros.worker import Job, Worker
from find3d_ros.srv import FunctionalSegment
from find3d_ros.streams.headers import frame_name

READY = DiagnosticStatus.OK, "Ready."


class SegmenterNode(ManagedNode):
    """Configuring loads the models in the background. It indexes and answers while it is active."""

    def __init__(self, **options: Any) -> None:
        super().__init__("segmenter", **options)
        self.config: SegmenterNodeConfig = self.parameters.declare(SegmenterNodeConfig)
        self.groups = {
            group.name: self.parameters.declare(group.default_factory, f"{group.name}.")
            for group in fields(Config)
            if group.name != "scene"
        }
        self._models = DiagnosticStatus.WARN, "The segmenter node is not configured."

    def attach(self, perception: Perception, worker: Worker, scene: SceneNode) -> None:
        self._perception, self._worker, self._scene = perception, worker, scene
        self._display = Display(self)
        self._functional_mask = self.create_publisher(PointCloud2, "functional_mask", LATCHED)
        serve = partial(QueryServer, self, worker, default_timeout=self.config.timeout)
        serve("functional_segment", FunctionalSegment, FunctionalAction, self._functional)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._models = DiagnosticStatus.WARN, "Loading the models. Queries wait for them."
        self._worker.submit(self._load_models)
        return TransitionCallbackReturn.SUCCESS

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        self._worker.allow_indexing(active)

    def diagnose(self) -> list[DiagnosticStatus]:
        level, message = self._models
        if self._worker.index_error:
            level, message = DiagnosticStatus.ERROR, self._worker.index_error
        elif level == DiagnosticStatus.OK and not self.active:
            level, message = DiagnosticStatus.WARN, "The segmenter node is not active."
        return [self.status("models", level, message, waiting=self._worker.waiting)]

    def _load_models(self, job: Job) -> None:
        try:
            self._perception.warm_up()
        except Exception as error:
            self._models = DiagnosticStatus.ERROR, failure_fields(self, error)["error_msg"]
        else:
            self._models = READY
            self.get_logger().info("The models are loaded.")

    def _functional(self, request: Any) -> Query:
        if not request.task.strip():
            raise InvalidRequest("The task is empty. Say what to do, such as 'open the top drawer'.")
        self._check_scene(request)

        def query(on_stage: OnStage) -> dict[str, Any]:
            answer = self._perception.segment(request.task, request.method or None, on_stage)
            on_stage("replying")
            return self._deliver(answer, request, self._functional_mask)

        return query

    def _check_scene(self, request: Any) -> None:
        """Refuse at once what would fail only after a wait for the models."""
        if not self._perception.scene.snapshot().keyframes:
            raise NoData(f"The scene is empty. {self._scene.why_empty()}")
        if request.target_frame:
            self._scene.tree.newest(frame_name(request.target_frame), self._scene.world_frame)

    def _deliver(self, answer: Answer, request: Any, masks: Publisher) -> dict[str, Any]:
        self._models = READY
        self._display.show(answer, self._scene.world_frame, masks)
        outcome = answer.reason if answer.status is not Status.OK else f"{len(answer.segments)} found"
        self.get_logger().info(f"{answer.task!r}: {outcome} ({answer.seconds:.1f} s)")
        return reply_fields(answer, request, self._scene.world_frame, self._scene.tree)
