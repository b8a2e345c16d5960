"""Output folders that a killed command can take up again, and that no other command overwrites."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from find3d_ros.errors import InvalidData, InvalidRequest

LOCK = ".lock"
DRAFT = ".draft"


@contextmanager
def claimed(record: Path, settings: dict[str, Any], results: Path) -> Iterator[None]:
    """Hold the folder of the JSON file `record`. It must be empty, or one that we began.

    Once `results` exists, `settings` must be those on record. Until then, a mistake in them can be put right.
    """
    folder = record.parent
    folder.mkdir(parents=True, exist_ok=True)
    if not record.exists() and {path.name for path in folder.iterdir()} - {LOCK, record.name + DRAFT}:
        raise InvalidRequest(f"{folder} holds other files and no {record.name}. Give a new or empty folder.")
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise InvalidRequest(f"Another command is writing to {folder}.") from None
    with lock:
        if not record.exists() or (not results.exists() and read_json(record).keys() == settings.keys()):
            write_whole(record, json.dumps(settings, indent=2).encode())
        before = read_json(record)
        if changed := [name for name in settings if before.get(name) != settings[name]]:
            changes = "; ".join(
                f"{name} was {before.get(name)!r}, now {settings[name]!r}" for name in changed
            )
            raise InvalidRequest(f"{folder} was begun otherwise: {changes}. Undo that, or give a new folder.")
        yield


def write_whole(path: Path, content: bytes) -> None:
    """Whole or not at all. Only the holder of the folder may call it."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(path.name + DRAFT)
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InvalidData(f"{path} is no JSON object: {error}.") from error
