"""What stopping early does to the answers. Each task is asked on the indexed scene, and on the unindexed one.

    python benchmarks/early.py [FILE...] [--split report] [--models PARTNET_MOBILITY]

It takes files of labelled cases, or else ten simulated rooms. The models see each keyframe once, and that
is replayed.
"""

import argparse
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from find3d_ros.cli.cases import visit
from find3d_ros.errors import InvalidRequest
from find3d_ros.evaluation.cases import read_room
from find3d_ros.evaluation.rooms import SPLITS, rooms
from find3d_ros.evaluation.scoring import judge
from find3d_ros.perception import Perception
from find3d_ros.recordings.feed import feed
from find3d_ros.results import Answer, Status

Question = tuple[str, Callable[[Answer], bool]]
"""A task, and whether an `ok` to it is right."""


def labelled(perception: Perception, files: list[Path]) -> Iterator[Question]:
    for room in visit(list(map(read_room, files)), perception, None, "Asking"):
        for case in room.cases:
            yield (
                case.task,
                lambda a, room=room, case=case: room.is_right(case, a.status, a.segments[0].center),
            )


def simulated(perception: Perception, split: str, models: Path | None) -> Iterator[Question]:
    for sample in rooms(split, 10, models):
        truth, frames = sample.read()
        perception.clear()
        feed(perception.scene, frames)
        perception.index()
        for query in truth.queries:
            yield query.text, lambda a, truth=truth, query=query: judge("", "", truth, query, a).on_target


def from_cold(whole: Perception, task: str) -> tuple[Answer, float]:
    """With the share of the keyframes that it took."""
    snapshot, cold, seen = whole.scene.snapshot(), Perception(models=whole.models), []
    by_id = {each.id: each for each in snapshot.keyframes}
    cold.scene.restore(replace(snapshot, keyframes=tuple(replace(k, layers={}) for k in snapshot.keyframes)))

    def replay(keyframes, _, scene, __):
        for keyframe in keyframes:
            scene.attach(keyframe, by_id[keyframe.id].layers)
            seen.append(keyframe)

    with patch("find3d_ros.graph.backlog.index_keyframes", replay):
        answer = cold.segment(task)
    for keyframe in seen:
        whole.scene.attach(by_id[keyframe.id], keyframe.layers)
    return answer, len(seen) / len(by_id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--models", type=Path, metavar="DIR")
    args, perception, tally, shares = parser.parse_args(), Perception(), Counter[str](), []
    asked = labelled(perception, args.files) if args.files else simulated(perception, args.split, args.models)
    for task, is_right in asked:
        try:
            whole, (early, share) = perception.segment(task), from_cold(perception, task)
        except InvalidRequest:
            continue
        tally["Tasks"] += 1
        for name, answer in (("Indexed", whole), ("Unindexed", early)):
            if answer.status is Status.OK:
                tally[f"{name}: {'right' if is_right(answer) else 'wrong'} ok"] += 1
        shares += [share] * (early.status is Status.OK)
    print("\n".join(f"{name}: {count}" for name, count in sorted(tally.items())))
    print(f"Median share of the keyframes that an ok took: {statistics.median(shares):.0%}")


if __name__ == "__main__":
    main()
