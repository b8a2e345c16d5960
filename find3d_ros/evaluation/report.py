"""The figures of several methods, side by side."""

from collections.abc import Mapping

from rich.table import Table

HEADINGS = {
    "tasks": "Tasks",
    "present_tasks": "  about present things",
    "absent_tasks": "  about absent things",
    "miou": "mIoU",
    "fun3du_ap25": "AP25, Fun3DU protocol",
    "fun3du_ap50": "AP50, Fun3DU protocol",
    "fun3du_map": "mAP, Fun3DU protocol",
    "fun3du_ar25": "AR25, Fun3DU protocol",
    "fun3du_ar50": "AR50, Fun3DU protocol",
    "fun3du_mar": "mAR, Fun3DU protocol",
    "scenefun3d_ap25": "AP25, SceneFun3D protocol",
    "scenefun3d_ap50": "AP50, SceneFun3D protocol",
    "scenefun3d_ap": "AP, SceneFun3D protocol",
    "on_target": "Present: on the right element, %",
    "absent_not_found": "Absent: not_found, %",
    "unsafe": "Unsafe answers, %",
    "median_approach_error": "Median approach error, degrees",
    "motion_right": "Motion type right, %",
    "median_seconds": "Median seconds",
}


def table(figures: Mapping[str, Mapping[str, float | None]]) -> Table:
    """`figures` maps each method to what `summarise` gave for it."""
    result = Table("")
    for method in figures:
        result.add_column(method, justify="right")
    for key, heading in HEADINGS.items():
        result.add_row(heading, *(_cell(values[key]) for values in figures.values()))
    return result


def _cell(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.1f}"
