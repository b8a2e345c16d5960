"""The executables, each in a process of its own."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from find3d_ros.msg import ErrorCode
from find3d_ros.srv import FindParts
from ros.harness import PATIENCE, centroid, eventually, vector
from sensor_msgs.msg import PointCloud2

from find3d_ros.ros.demo import perception_process
from find3d_ros.ros.runtime import wait_until

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
MODEL_PATIENCE = 1200.0
MUG_FRAMES = range(560, 801, 10)


@pytest.mark.models
def test_the_top_and_bottom_drawers_of_a_real_kitchen(user, namespace, shared):
    elements = json.loads((shared / "cases/office-kitchen.json").read_text())["elements"]
    masks = user.listen(PointCloud2, "functional_mask")
    with perception_process("-r", f"__ns:={namespace}") as nodes:
        play = [sys.executable, SCRIPTS / "player", shared / "data/office-kitchen", "--namespace", namespace]
        subprocess.run(play, check=True, timeout=MODEL_PATIENCE)
        for count, drawer in enumerate(("top", "bottom"), 1):
            pending = user.ask_later(f"open the {drawer} drawer", timeout=MODEL_PATIENCE)
            assert wait_until(pending.done, MODEL_PATIENCE + PATIENCE)
            assert pending.result().error_code == ErrorCode.NONE, pending.result().error_msg
            eventually(lambda count=count: len(masks) == count)
            distances = {
                name: np.linalg.norm(centroid(masks[-1]) - element["center"])
                for name, element in elements.items()
            }
            nearest = min(distances, key=distances.get)
            assert nearest == f"drawer_{drawer}"
            assert distances[nearest] < elements[nearest]["radius"]
        nodes.send_signal(signal.SIGINT)
        assert nodes.wait(PATIENCE) == 0


@pytest.mark.models
def test_the_handle_of_a_real_white_mug(user, namespace, shared, tmp_path):
    case = json.loads((shared / "cases/red-kitchen.json").read_text())
    for number in MUG_FRAMES:
        for file in (shared / "data/red-kitchen").glob(f"frame-{number:06d}.*"):
            (tmp_path / file.name).symlink_to(file)
    masks = user.listen(PointCloud2, "part_masks")
    with perception_process("-r", f"__ns:={namespace}"):
        play = [sys.executable, SCRIPTS / "player", tmp_path, "--namespace", namespace, *case["options"]]
        subprocess.run(play, check=True, timeout=MODEL_PATIENCE)
        fields = {"object": "white mug", "parts": ["handle"], "timeout": MODEL_PATIENCE}
        pending = user.request(FindParts, "find_parts", **fields)
        assert wait_until(pending.done, MODEL_PATIENCE + PATIENCE)
        reply = pending.result()
        assert reply.error_code == ErrorCode.NONE, reply.error_msg
        eventually(lambda: masks)
    assert reply.method in ("fused", "views")
    assert reply.method_reason
    label = case["elements"]["white_mug_handle"]
    for found in (vector(reply.segments[0].center), centroid(masks[0])):
        assert np.linalg.norm(np.subtract(found, label["center"])) < label["radius"]
    assert max(vector(reply.segments[0].size)) < 0.12


def test_a_missing_model_is_diagnosed_and_ctrl_c_exits_cleanly(user, namespace, tmp_path):
    with perception_process("-r", f"__ns:={namespace}", "-p", f"models.detector:={tmp_path}") as nodes:
        eventually(lambda: str(tmp_path) in user.diagnosis("models"))
        assert user.ask().error_code == ErrorCode.NO_DATA
        nodes.send_signal(signal.SIGINT)
        assert nodes.wait(PATIENCE) == 0


def test_an_interpreter_without_torch_is_named(ros):
    bare = subprocess.run([sys.executable, "-S", SCRIPTS / "perception"], capture_output=True, text=True)
    assert bare.returncode == 1
    assert f"{sys.executable} cannot import" in bare.stderr
    assert "torch" in bare.stderr
