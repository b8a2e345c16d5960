import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from find3d_ros.demo import ROOM
from find3d_ros.recordings import open_recording
from find3d_ros.scene.camera import transform


def test_the_recording_is_small_and_shows_each_element_where_its_truth_says():
    assert sum(path.stat().st_size for path in ROOM.iterdir()) < 3e6
    frames = list(open_recording(ROOM))
    for element in json.loads((ROOM / "truth.json").read_text()):
        sightings = 0
        for frame in frames:
            point = transform(np.linalg.inv(frame.world_from_camera), np.array(element["center"]))
            pixel = frame.camera.project(point)
            if frame.camera.contains(pixel, margin=20):
                x, y = pixel.round().astype(int)
                sightings += np.abs(frame.depth[y - 20 : y + 20, x - 20 : x + 20] - point[2]).min() < 0.01
        assert sightings >= 3, element


def test_the_script_reproduces_the_shipped_truth(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["render_demo.py", "--out", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[2] / "tools" / "render_demo.py"), run_name="__main__")
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(path.name for path in ROOM.iterdir())
    made, shipped = (json.loads((folder / "truth.json").read_text()) for folder in (tmp_path, ROOM))
    assert np.array([e["center"] for e in made]) == pytest.approx(
        np.array([e["center"] for e in shipped]), abs=1e-3
    )
