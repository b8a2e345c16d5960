"""Our method from end to end: have the graph built as far as a task needs, read it, and give the answer."""

from dataclasses import replace
from functools import partial

import numpy as np

from find3d_ros.acting.looking import look_from
from find3d_ros.acting.path import act
from find3d_ros.acting.surroundings import NEAR
from find3d_ros.config import GripperConfig
from find3d_ros.errors import InvalidRequest
from find3d_ros.graph.crops import Crop
from find3d_ros.graph.nodes import LIKELY, Request, SceneGraph
from find3d_ros.graph.revision import Revision
from find3d_ros.query.decide import MAX_CANDIDATES, Verdict, decide
from find3d_ros.query.goal import Goal, goal_of, needs, node_names
from find3d_ros.query.ground import ground
from find3d_ros.query.hypotheses import Hypothesis, hypotheses, hypothesis_of
from find3d_ros.query.scope import Scope
from find3d_ros.query.segments import outlined, segment_of
from find3d_ros.query.telling import phrases
from find3d_ros.results import Action, Answer, Missing, OnStage, Status, View
from find3d_ros.tasks.parser import parse_task, parse_thing
from find3d_ros.tasks.reference import without_node
from find3d_ros.tasks.task import Task
from find3d_ros.tasks.things import everything

VIEWS = 3
"""Keyframes in which a gripper's surroundings are sought."""
CONTEXT = ("ends", "count", "contested", "landmark", "relation", "room", "furniture", "holder", "level")
"""The checks that a wider view can settle. The others need a closer one."""


def answer(
    task: Task, revision: Revision, max_risk: float, scope: Scope, on_stage: OnStage
) -> tuple[Task, Answer]:
    """With the task as it applies to this scene."""
    task, graph, found = consider(task, revision, scope, on_stage)
    goal, verdict = goal_of(task), verdict_on(task, found, revision, max_risk)
    candidates, words = [each for each, _ in verdict.candidates], [""] * len(verdict.candidates)
    if verdict.status is Status.AMBIGUOUS:
        selects = partial(_selects, task=task, revision=revision, max_risk=max_risk, scope=scope)
        words = phrases(goal, candidates, graph, selects)
    on_stage("segmenting")
    segments = tuple(
        replace(
            segment_of(task.element, share, node, each.holder, graph, revision.outline(node)), phrase=phrase
        )
        for (each, share), phrase in zip(verdict.candidates, words, strict=True)
        for node in each.elements
    )
    seen = None if segments else _seen_instead(goal, graph)
    reason = verdict.reason + (f" Say which: {'; '.join(words)}." if len(words) > 1 else "")
    affordance = task.affordance.value
    poses = _look_from(task, verdict, found, graph, revision)
    return task, Answer(
        task.text,
        verdict.status,
        reason,
        segments,
        affordance,
        0.0,
        verdict.probability,
        seen,
        look_from=poses,
    )


def verdict_on(task: Task, found: list[Hypothesis] | Missing, revision: Revision, max_risk: float) -> Verdict:
    if isinstance(found, Missing):
        return Verdict(Status.NOT_FOUND, str(found))
    return decide(
        goal_of(task), _confirmed(task, found, revision), revision.calibration, max_risk, task.unread
    )


def with_path(task: Task, made: Answer, revision: Revision, gripper: GripperConfig) -> Answer:
    """Of a drawer's two knobs, the first that the gripper fits is used."""
    if made.status is not Status.OK:
        return made
    graph, action = revision.graph(Request()), Action()
    for segment in made.segments:
        distances = np.linalg.norm(graph.centers - segment.center, axis=1)
        near = {graph.nodes[row]: distances[row] for row in np.flatnonzero(distances < NEAR)}
        own = graph.node(segment.id)
        elements = (node for node in near if node.role == "element" and node.probability > LIKELY)
        others = [node for node in elements if node is not own and near[node] > segment.size[0] / 2]
        front, views = own and graph.parents.get(own), revision.cameras.showing(segment.center, VIEWS)
        if (action := act(task, segment, front, others, views, graph.up, gripper)).path:
            break
    return replace(made, action=action, look_from=())


def consider(
    task: Task, revision: Revision, scope: Scope, on_stage: OnStage
) -> tuple[Task, SceneGraph, list[Hypothesis] | Missing]:
    """The task as it applies to this scene, the graph for it, and its hypotheses or why there are none."""
    goal, id = goal_of(task), without_node(task.text)[1]
    # A remote for a TV that is not here is another's.
    others = [task.controls] if task.controls and task.element == "remote" else []
    request = needs(goal, *others) if id is None else revision.request_for(id)
    graph = revision.graph(request, lambda: on_stage("building the scene graph"))
    on_stage("resolving relations")
    try:
        if id is not None:
            return _about_node(task, id, graph, revision, scope)
        for other in others:
            ground(other, graph)
        return task, graph, hypotheses(goal, graph, scope)
    except Missing as missing:
        return task, graph, missing.with_traceback(None)


def _about_node(
    task: Task, id: int, graph: SceneGraph, revision: Revision, scope: Scope
) -> tuple[Task, SceneGraph, list[Hypothesis]]:
    """The task is read again with the node's name, since that decides what "open" or "turn on" touches."""
    if (node := graph.node(id)) is None:
        raise Missing(f"The scene has no node {id}, or has it no longer.")
    parent = graph.parents.get(node)
    is_on_front = node.name == "handle" and parent and parent.role == "front" and parent.name != "appliance"
    name = (parent if parent and is_on_front else node).name.replace("appliance", "door")
    task = replace(parse_task(without_node(task.text, name)[0]), text=task.text)
    if task.target.relations or task.target.choices or task.target.colour:
        raise InvalidRequest(f"A node's id needs only a verb, as in 'open node {id}'.")
    if node.role == "element" or (node.layout and task.element == "handle"):
        return task, graph, [scope.inside([hypothesis_of(node, parent)], lambda _: node.center)[0]]
    graph = revision.graph(needs(goal := goal_of(task)))
    found = [each for each in hypotheses(goal, graph, scope) if id in _ids(each, graph)]
    if not any(each.elements for each in found):
        raise Missing(f"No {task.element} was seen on node {id}.")
    return task, graph, found


def _ids(hypothesis: Hypothesis, graph: SceneGraph) -> list[int]:
    holder = hypothesis.holder
    return [
        graph.ids[node]
        for node in (*hypothesis.elements, holder, holder and graph.parents.get(holder))
        if node
    ]


def _confirmed(task: Task, found: list[Hypothesis], revision: Revision) -> list[Hypothesis]:
    """With the word of the VLM, if there is one, as one more feature. Only it can read a marking."""
    pointer, goal = revision.looks.models.pointer, goal_of(task)
    if pointer is None:
        return found
    asked = [each for each in found if each.elements][:MAX_CANDIDATES]
    marking = (goal.element and goal.element.marking) or goal.holder.marking
    subject = f"a {task.element}" if goal.element is None else f"the {task.element} of a {goal.holder.name}"
    crops = (
        Crop.around(own.keyframe, own.box, 3.0, 112) for own in (each.elements[0].crop for each in asked)
    )
    subject += f" marked {marking}" if marking else ""
    replies = dict(zip(asked, pointer.confirm(list(map(revision.looks.image, crops)), subject), strict=True))
    confirmed = []
    for each in found:
        reply = replies.get(each)
        features = each.features | {{True: "vlm: yes", False: "vlm: no", None: "vlm: unsure"}[reply]: 1.0}
        unchecked = tuple(text for text in each.unchecked if not reply or text != f'marked "{marking}"')
        confirmed.append(replace(each, features=features, unchecked=unchecked))
    return confirmed


def _selects(
    text: str, candidate: Hypothesis, task: Task, revision: Revision, max_risk: float, scope: Scope
) -> bool:
    try:
        goal = goal_of(replace(task, target=parse_thing(text)))
        found = hypotheses(goal, revision.graph(needs(goal)), scope)
    except (InvalidRequest, Missing):
        return False
    verdict = decide(goal, found, revision.calibration, max_risk)
    return verdict.status is Status.OK and verdict.candidates[0][0].elements == candidate.elements


def _look_from(
    task: Task, verdict: Verdict, found: list[Hypothesis] | Missing, graph: SceneGraph, revision: Revision
) -> tuple[np.ndarray, ...]:
    """Looking cannot help with words that were not understood, or with candidates that all plainly fit."""
    if verdict.status is Status.OK or task.unread:
        return ()
    is_missing, keyframes = verdict.status is Status.NOT_FOUND, revision.snapshot.keyframes
    if isinstance(found, Missing):
        names = [name for thing in everything(goal_of(task).holder) for name in node_names(thing.name)]
        related = sorted(graph.named(*names) or graph.nodes, key=lambda node: -node.probability)
        return look_from(related, False, True, graph, keyframes)
    ranked = [each for each, _ in verdict.candidates] or found
    if len(ranked) > 1 and not is_missing and all(each.is_plain for each in ranked[:2]):
        return ()
    nodes = [each.holder or each.elements[0] for each in ranked if each.holder or each.elements]
    return look_from(nodes, ranked[0].weakest.feature in CONTEXT, is_missing, graph, keyframes)


def _seen_instead(goal: Goal, graph: SceneGraph) -> View | None:
    """The likely things of the kind that was asked for or, if there are none, of any kind."""
    alike = [node for node in graph.named(*node_names(goal.holder.name)) if node.probability > LIKELY]
    for keyframe, nodes in graph.album(1, alike).items():
        return outlined(keyframe, nodes)
    return None
