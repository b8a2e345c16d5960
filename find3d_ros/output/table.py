"""An answer in the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from find3d_ros.results import Answer, Status

STYLES = {Status.OK: "bold green", Status.AMBIGUOUS: "bold yellow", Status.NOT_FOUND: "bold red"}


def print_answer(answer: Answer) -> None:
    console = Console(highlight=False)
    console.print(Text(answer.task, "bold"))
    status = (answer.status.value, STYLES[answer.status])
    console.print(Text.assemble(status, f" in {answer.seconds:.2f} s: {answer.reason}"))
    headings = "#", "label", "score", "centre (m)", "approach", "points", "views"
    table = Table(*headings, box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False, show_edge=False)
    for number, segment in enumerate(answer.segments, 1):
        where = _vector(segment.center, 3), _vector(segment.approach, 2)
        cells = (number, segment.label, f"{segment.score:.2f}", *where, len(segment.cloud), segment.views)
        table.add_row(*(Text(str(cell)) for cell in cells))
    if answer.segments:
        console.print(table)
    console.print()


def _vector(values: Iterable[float], digits: int) -> str:
    return " ".join(f"{value:+.{digits}f}" for value in values)
