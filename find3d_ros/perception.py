"""The one entrance for Python, CLI and ROS callers."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from find3d_ros import answering
from find3d_ros.config import Config, ModelConfig
from find3d_ros.early import settling_part
from find3d_ros.errors import InvalidRequest, NoData
from find3d_ros.graph.backlog import Backlog, Progress
from find3d_ros.graph.builder import Builder
from find3d_ros.graph.calibration import load_calibration
from find3d_ros.graph.identities import Identities
from find3d_ros.graph.looks import MASK_SIDE, Looks
from find3d_ros.graph.nodes import SceneGraph
from find3d_ros.graph.revision import EVERYTHING
from find3d_ros.graph.vocabulary import CAPTIONS
from find3d_ros.models.suite import Models
from find3d_ros.parts.answer import PartsAnswer
from find3d_ros.parts.fallback import by_part_finder
from find3d_ros.parts.request import Request
from find3d_ros.query.decide import Verdict
from find3d_ros.query.goal import Goal, needs
from find3d_ros.query.lines import compile_now
from find3d_ros.query.objects import FoundObject, find_object
from find3d_ros.query.scope import Scope
from find3d_ros.results import Action, Answer, Cloud, Missing, OnStage, Status
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Scene, Snapshot
from find3d_ros.scene.scene_file import load_scene, save_scene
from find3d_ros.tasks.parser import parse_task
from find3d_ros.tasks.reference import without_node
from find3d_ros.tasks.task import Task, Thing

if TYPE_CHECKING:  # They import torch or trimesh, which a task on a saved scene does without.
    from find3d_ros.baselines.fun3du import PaperMethod
    from find3d_ros.parts.finder import PartFinder
    from find3d_ros.parts.shape import Shape

_log = logging.getLogger(__name__)
STEP_SECONDS = 0.02


class Perception:
    """A scene and the models that answer questions about it.

    Any thread may feed `scene`. The other methods run models, and belong on one thread.
    """

    def __init__(self, config: Config | None = None, models: Models | None = None) -> None:
        self.config = config or Config()
        self.scene = Scene(self.config.scene)
        self.models = models or Models(self.config.models)
        self.builder = Builder(self.models, self.scene, load_calibration(self.config.query.calibration))
        self._paper: PaperMethod | None = None
        self._backlog = Backlog(self.models, self.scene)
        self._models_used: ModelConfig | None = None
        fitted, used = self.builder.calibration.detector, self.models.config.detector
        if fitted != used and not Path(used).exists():
            _log.warning(
                "The probabilities were fitted for %s, not %s: run `find3d calibrate`.", fitted, used
            )

    @cached_property
    def parts(self) -> "PartFinder":
        from find3d_ros.parts.finder import PartFinder

        return PartFinder(self.models, self.config.parts)

    def warm_up(self) -> None:
        """Load the models now, so that the first query does not. Raises ModelError if one is missing."""
        models = self.models
        models.detector.embed(CAPTIONS)
        models.embedder.texts(CAPTIONS)
        models.segmenter.encode(np.zeros((MASK_SIDE, MASK_SIDE, 3), np.uint8), MASK_SIDE)
        _ = models.panels, models.language_model, models.pointer
        compile_now()

    def index_step(self) -> bool:
        """Index one batch of new keyframes (on a CPU, one) or, if none waits, `prepare` for a moment.

        False once nothing is left to do.
        """
        snapshot = self._snapshot()
        if self._backlog.step(snapshot):
            return True
        return bool(snapshot.keyframes) and self.builder.work(snapshot, STEP_SECONDS)

    def index(self, progress: Progress = iter) -> None:
        """Index every new keyframe. `progress` may wrap the batches, as `tqdm` does."""
        self._indexed(self._snapshot(), progress)

    def prepare(self) -> None:
        """Index, then build the whole scene graph, so that the next task does not have to."""
        if (snapshot := self._indexed(self._snapshot(), iter)).keyframes:
            self.builder.work(snapshot)

    def segment(
        self,
        task: str,
        method: str | None = None,
        on_stage: OnStage | None = None,
        scope: Scope | None = None,
    ) -> Answer:
        """Find the element to act on.

        Args:
            task: Such as "open the top drawer".
            method: `default` or `paper`; the configured one if None.
            on_stage: Called with each stage's name before it runs. Raise from it to cancel.
            scope: Where to search, and how old the answer may be.

        Raises:
            Stale: The answer is older than `scope` allows.
            InvalidRequest: The task is empty or too long, or the method is unknown.
            NoData: The scene is empty.
            ModelError: A model could not be loaded, or failed.
        """
        on_stage = on_stage or (lambda stage: None)
        config = replace(self.config.query, method=method or self.config.query.method)
        started = time.perf_counter()
        on_stage("understanding the task")
        text, node = without_node(task)
        reading = replace(self._understand(text), text=task)
        seconds = time.perf_counter() - started
        scope = scope or Scope()
        if node is not None and config.method == "paper":
            raise InvalidRequest("The paper's method has no scene graph. Name the thing in words.")
        # A keyframe that is left out may be the one that shows a node, or shows it lately.
        is_plain = config.method == "default" and node is None and scope.seen_since == -np.inf
        may_stop = config.stop_early and is_plain and not reading.unread
        judge = partial(self._verdict, reading, scope, on_stage)
        snapshot = self._ready_snapshot(on_stage, judge if may_stop else None)
        started = time.perf_counter()
        if config.method == "paper":
            answer = self._by_the_paper(reading, snapshot, scope, on_stage)
        else:
            revision = self.builder.revision(snapshot)
            reading, answer = answering.answer(reading, revision, config.max_risk, scope, on_stage)
            if node is None:
                answer = self._by_part_finder(answer, reading, snapshot, scope, on_stage)
            answer = answering.with_path(reading, answer, revision, self.config.gripper)
        scope.check_age(answer.segments)
        return replace(answer, seconds=seconds + time.perf_counter() - started)

    def find_parts(
        self,
        object: str,
        parts: Sequence[str],
        source: "Shape | Cloud | str | Path | None" = None,
        method: str | None = None,
        on_stage: OnStage | None = None,
        scope: Scope | None = None,
    ) -> PartsAnswer:
        """Label the parts of an object.

        Args:
            object: Such as "mug" or, in the scene, "the mug left of the laptop".
            parts: Such as ["handle", "rim"].
            source: The object itself, or its cloud or mesh file; None to look for it in the scene.
            method: `auto`, `find3d`, `views` or `fused`; the configured one if None.
            on_stage, scope: As for `segment`. The scope applies to the scene alone.

        Raises:
            InvalidRequest: A name or the method cannot be used.
            InvalidData: `source` cannot be read, or has too few or too many points.
            NoData: There is no `source`, and the scene is empty.
            ModelError: A model could not be loaded, or failed.
        """
        on_stage = on_stage or (lambda stage: None)
        max_risk = self.config.query.max_risk
        request = Request.checked(object, parts, self.config.parts, method, source is None, max_risk)
        self._follow_models()
        if source is not None:
            from find3d_ros.parts.files import as_shape

            return self.parts.in_shape(request, as_shape(source), on_stage)
        snapshot, scope = self._ready_snapshot(on_stage), scope or Scope()

        def find(thing: Thing) -> FoundObject:
            return find_object(thing, self._graph_of(snapshot, on_stage, thing), scope)

        answer = self.parts.in_scene(request, find, snapshot.up, on_stage).within(scope)
        return replace(answer, segments=self.builder.identities.named(answer.segments))

    def describe(self, on_stage: OnStage | None = None) -> SceneGraph:
        """All that is known of the scene. Raises NoData if it is empty."""
        on_stage = on_stage or (lambda stage: None)
        revision = self.builder.revision(self._ready_snapshot(on_stage))
        return revision.graph(EVERYTHING, lambda: on_stage("building the scene graph"))

    def save(self, path: str | Path) -> None:
        """Any thread may call this. The ids are copied first, so that none is above the last."""
        identities = self.builder.identities
        ids = {"groups": dict(identities.groups), "last": identities.last}
        save_scene(replace(self.scene.snapshot(), node_ids=ids), path)

    def load(self, path: str | Path) -> None:
        """Replace the scene with a saved one. After InvalidData, the scene is as it was."""
        self.restore(load_scene(path, self.scene.max_keyframe_bytes))

    def restore(self, snapshot: Snapshot) -> None:
        """The quick half of `load`, for what `load_scene` has read."""
        self.scene.restore(snapshot)
        self.builder.forget(Identities(**snapshot.node_ids))

    def clear(self) -> None:
        self.scene.clear()
        self.builder.forget()
        self._paper = None

    def _follow_models(self) -> None:
        """Forget what was worked out with a model that has been substituted since."""
        if self._models_used not in (None, self.models.config):
            self.builder.forget(self.builder.identities)
            self.builder.looks, self._paper = Looks(self.models, self.scene), None
            self.parts.forget()
            self._backlog = Backlog(self.models, self.scene)
        self._models_used = self.models.config

    def _graph_of(self, snapshot: Snapshot, on_stage: OnStage, thing: Thing) -> SceneGraph:
        revision = self.builder.revision(snapshot)
        return revision.graph(needs(Goal(thing, None)), lambda: on_stage("finding the object"))

    def _by_part_finder(
        self, answer: Answer, task: Task, snapshot: Snapshot, scope: Scope, on_stage: OnStage
    ) -> Answer:
        graph_of, max_risk = partial(self._graph_of, snapshot, on_stage), self.config.query.max_risk

        def find_part(found: FoundObject, name: str, part: str) -> PartsAnswer:
            return self.parts.on_object(found, name, part, snapshot.up, max_risk, on_stage)

        answer = by_part_finder(answer, task, graph_of, find_part, self.builder.calibration, max_risk, scope)
        return replace(answer, segments=self.builder.identities.named(answer.segments))

    def _understand(self, text: str) -> Task:
        if model := self.models.language_model:
            from find3d_ros.tasks.llm_parser import parse_with_llm  # It needs the `llm` extra.

            return parse_with_llm(text, model)
        return parse_task(text, lambda prompts: self.models.embedder.texts(prompts))

    def _by_the_paper(self, task: Task, snapshot: Snapshot, scope: Scope, on_stage: OnStage) -> Answer:
        from find3d_ros.baselines.fun3du import PaperMethod

        if self._paper is None or self._paper.snapshot.revision != snapshot.revision:
            self._paper = PaperMethod(snapshot, self.models, self.scene.cloud())
        try:
            answer = self._paper.answer(task, self.config.query, scope, on_stage)
        except Missing as missing:
            return Answer(task.text, Status.NOT_FOUND, str(missing), (), task.affordance.value)
        action = Action(note="The paper's method gives no path.")
        return replace(answer, segments=self.builder.identities.named(answer.segments), action=action)

    def _verdict(self, task: Task, scope: Scope, on_stage: OnStage, snapshot: Snapshot) -> Verdict:
        revision = self.builder.revision(snapshot)
        found = answering.consider(task, revision, scope, on_stage)[2]
        return answering.verdict_on(task, found, revision, self.config.query.max_risk)

    def _ready_snapshot(
        self, on_stage: OnStage, judge: Callable[[Snapshot], Verdict] | None = None
    ) -> Snapshot:
        """The scene as a query sees it: not empty, and indexed. With a `judge`, a part of it may do."""

        def announced(batches: Sequence[Sequence[Keyframe]]) -> Iterable[Sequence[Keyframe]]:
            for batch in batches:
                on_stage("indexing")
                yield batch

        if not (snapshot := self._snapshot()).keyframes:
            raise NoData("The scene is empty. Add frames with depth and poses, or load a saved scene.")
        part = settling_part(snapshot, self._backlog, judge, announced) if judge else None
        return part or self._indexed(snapshot, announced)

    def _indexed(self, snapshot: Snapshot, progress: Progress) -> Snapshot:
        self._backlog.index(snapshot, self._backlog.waiting(snapshot), progress)
        return snapshot

    def _snapshot(self) -> Snapshot:
        self._follow_models()
        return self.scene.snapshot()
