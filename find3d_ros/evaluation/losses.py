"""Each labelled task's outcome, and the stage at which it was lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.table import Table

from find3d_ros.errors import InvalidRequest
from find3d_ros.evaluation.cases import Case, Room
from find3d_ros.evaluation.risk import Bet, reliability_table, risk_table, share
from find3d_ros.graph.nodes import LIKELY, SceneGraph
from find3d_ros.graph.revision import Request
from find3d_ros.perception import Perception
from find3d_ros.query.goal import goal_of, is_front, needs
from find3d_ros.query.ground import ground
from find3d_ros.query.names import named
from find3d_ros.results import Answer, Missing, Status
from find3d_ros.tasks.parser import parse_task
from find3d_ros.tasks.task import Thing
from find3d_ros.tasks.things import everything

STAGES = ("wording", "element", "front", "landmark", "choice", "verdict")


@dataclass(frozen=True, eq=False)
class Result:
    room: Room
    case: Case
    answer: Answer | None
    """None if the task was refused."""
    lost_at: str = ""
    opens: str = ""
    """How the graph has the answer's front open."""

    @property
    def point(self) -> np.ndarray | None:
        return self.answer.segments[0].center if self.answer and self.answer.segments else None

    @property
    def is_right(self) -> bool:
        return bool(self.answer and self.room.is_right(self.case, self.answer.status, self.point))

    @property
    def true_opens(self) -> str:
        """Empty unless the answer is a right `ok`, on a handle with that label."""
        is_answered = self.is_right and self.case.status is Status.OK
        name = self.room.hit(self.point) if is_answered and self.point is not None else None
        return self.room.elements[name].opens if name else ""

    @property
    def bet(self) -> Bet:
        return Bet(
            self.case,
            self.answer.probability if self.answer else 0.0,
            self.room.is_right(self.case, Status.OK, self.point),
        )

    def summary(self) -> dict[str, Any]:
        """The row that `find3d eval cases --json` prints."""
        answer, hit = self.answer, None if self.point is None else self.room.hit(self.point)
        return {
            "room": self.room.name,
            "task": self.case.task,
            "expected": self.case.status.value,
            "status": answer.status.value if answer else "error",
            "probability": round(self.bet.probability, 3),
            "hit": hit,
            "right": self.is_right,
            "right_if_ok": self.bet.wins,
            "lost_at": self.lost_at or None,
            "reason": answer.reason if answer else "The task was refused.",
            "seconds": round(answer.seconds, 3) if answer else 0.0,
        }


def ask(perception: Perception, room: Room) -> Iterator[Result]:
    for case in room.cases:
        try:
            result = Result(room, case, perception.segment(case.task))
        except InvalidRequest:
            yield Result(room, case, None, "wording" if case.status is Status.OK else "")
        else:
            is_lost = case.status is Status.OK and not result.is_right
            lost_at = _stage(result, perception) if is_lost else ""
            yield Result(room, case, result.answer, lost_at, _opens(result, perception))


def found_elements(perception: Perception, room: Room) -> Iterator[tuple[str, bool]]:
    """Each labelled element's kind, and whether the graph has a likely element on it."""
    graph = perception.builder.revision(perception.scene.snapshot()).graph(Request())
    hits = {room.hit(node.center) for node in graph.likely() if node.role == "element"}
    return ((label.kind, name in hits) for name, label in room.elements.items() if label.kind)


def tables(results: Sequence[Result], elements: Sequence[tuple[str, bool]]) -> list[Table]:
    by_status = {status: [each for each in results if each.case.status is status] for status in Status}
    acted = [each for each in results if each.answer and each.answer.status is Status.OK]
    answerable = by_status[Status.OK]
    totals = Table("Tasks", "")
    for name, status in (
        ("Answerable", Status.OK),
        ("Ambiguous", Status.AMBIGUOUS),
        ("Absent", Status.NOT_FOUND),
    ):
        totals.add_row(
            f"{name}, right", share(sum(each.is_right for each in by_status[status]), len(by_status[status]))
        )
    totals.add_row("Wrong among ok", share(sum(not each.is_right for each in acted), len(acted)))
    totals.add_row(
        "Absent, but ok",
        share(sum(each in acted for each in by_status[Status.NOT_FOUND]), len(by_status[Status.NOT_FOUND])),
    )
    joints = [each.opens == each.true_opens for each in results if each.true_opens]
    totals.add_row("Answered handles, opened the right way", share(sum(joints), len(joints)))
    losses = Counter(each.lost_at for each in answerable)
    for stage in STAGES:
        totals.add_row(f"Answerable, lost at: {stage}", share(losses[stage], len(answerable)))
    kinds = Table("Kind", "Elements in the graph", "Answerable, right")
    for kind in sorted({kind for kind, _ in elements}):
        found = [is_found for own, is_found in elements if own == kind]
        asked = [
            each.is_right for each in answerable if each.room.elements[each.case.elements[0]].kind == kind
        ]
        kinds.add_row(kind, share(sum(found), len(found)), share(sum(asked), len(asked)))
    bets = [each.bet for each in results]
    return [
        totals,
        *[kinds] * bool(elements),
        risk_table(bets, [each.case for each in results]),
        reliability_table(bets),
    ]


def _opens(result: Result, perception: Perception) -> str:
    graph = perception.builder.revision(perception.scene.snapshot()).graph(Request())
    node = graph.node(result.answer.segments[0].id) if result.answer and result.answer.segments else None
    front = node and graph.parents.get(node)
    return front.joint.way if front and front.joint else ""


def _stage(result: Result, perception: Perception) -> str:
    """The first of `STAGES` that fails."""
    room, case, task = result.room, result.case, parse_task(result.case.task)
    if task.unread:
        return "wording"
    goal = goal_of(task)
    graph = perception.builder.revision(perception.scene.snapshot()).graph(needs(goal))
    if result.point is not None and room.hit(result.point) in case.elements:
        return "verdict"
    elements = {
        node
        for node in graph.nodes
        if node.role != "front" and node.probability > LIKELY and room.hit(node.center) in case.elements
    }
    if not elements:
        return "element"
    if is_front(goal.holder) and not any(
        elements & set(front.parts) for front in _likely(goal.holder, graph, named)
    ):
        return "front"
    others = [thing for thing in everything(goal.holder) if not (is_front(thing) and thing is goal.holder)]
    return (
        "choice"
        if all(
            _likely(Thing(thing.name), graph, ground)
            for thing in others
            if thing.name not in ("wall", "floor")
        )
        else "landmark"
    )


def _likely(thing: Thing, graph: SceneGraph, find: Any) -> list[Any]:
    try:
        matches = find(thing, graph)
    except Missing:
        return []
    return [node for node, fit in zip(matches.nodes, matches.fits, strict=True) if fit > LIKELY]
