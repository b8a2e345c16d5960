"""The small text tables that recordings keep poses, intrinsics and file lists in."""

import re
from pathlib import Path

import numpy as np

from find3d_ros.errors import InvalidData


def read_rows(path: Path, columns: int) -> list[list[str]]:
    """Fields of each line, split at blanks, commas or semicolons, without `#` comments and empty lines."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError as error:
        raise InvalidData(f"{path} is missing.") from error
    except UnicodeDecodeError as error:
        raise InvalidData(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    rows = []
    for number, line in enumerate(lines, 1):
        if row := re.findall(r"[^\s,;]+", line.partition("#")[0]):
            if len(row) != columns:
                raise InvalidData(f"{path}, line {number}: expected {columns} fields, found {len(row)}.")
            rows.append(row)
    if not rows:
        raise InvalidData(f"{path} is empty.")
    return rows


def to_numbers(fields: list[list[str]] | list[str], path: Path) -> np.ndarray:
    try:
        return np.array(fields, float)
    except ValueError as error:
        raise InvalidData(f"{path}: {error}.") from error


def read_matrix(path: Path, size: int) -> np.ndarray:
    matrix = to_numbers(read_rows(path, size), path)
    if len(matrix) != size:
        raise InvalidData(f"{path} has {len(matrix)} rows; expected a {size}×{size} matrix.")
    return matrix
