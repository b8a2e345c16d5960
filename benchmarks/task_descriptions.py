"""Scores the built-in parser on task descriptions that list their acceptable elements and affordances.

    python benchmarks/task_descriptions.py descriptions.jsonl [--lines odd|even] [--show]

Each line is a JSON object with `description`, `part_any_of` and `affordance_any_of`.
"""

import argparse
import json
import time
from pathlib import Path

from find3d_ros.errors import InvalidRequest
from find3d_ros.tasks.parser import parse_task

LINES = {"all": slice(None), "odd": slice(0, None, 2), "even": slice(1, None, 2)}
"""Counted from 1."""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("descriptions", type=Path)
    parser.add_argument("--lines", choices=LINES, default="all")
    parser.add_argument("--show", action="store_true", help="print the tasks that are wrong or partly unread")
    args = parser.parse_args()
    rows = [json.loads(line) for line in args.descriptions.read_text("utf-8").splitlines()[LINES[args.lines]]]

    counts = dict.fromkeys(("element", "affordance", "both", "with unread phrases", "refused"), 0)
    start = time.process_time()
    for row in rows:
        try:
            task = parse_task(row["description"])
        except InvalidRequest as error:
            counts["refused"] += 1
            if args.show:
                print(error)
            continue
        element = task.element in row["part_any_of"]
        affordance = task.affordance.value in row["affordance_any_of"]
        counts["element"] += element
        counts["affordance"] += affordance
        counts["both"] += element and affordance
        counts["with unread phrases"] += bool(task.unread)
        if args.show and (task.unread or not (element and affordance)):
            print(f"{task.text}: {task.element}, {task.affordance.value}, unread {list(task.unread)}")
    seconds = time.process_time() - start

    for name, count in counts.items():
        print(f"{name:20} {count:4} of {len(rows)}  {count / len(rows):6.1%}")
    print(f"{'CPU time per task':20} {1000 * seconds / len(rows):.1f} ms")


if __name__ == "__main__":
    main()
