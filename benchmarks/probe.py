"""One side of against.py. It uses only calls that every release has, and prints its times as JSON."""

import gc
import json
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

from find3d_ros.demo import ROOM, TASK
from find3d_ros.models.suite import Models
from find3d_ros.perception import Perception
from find3d_ros.recordings import open_recording

ABSENT = ("xylophone", "aquarium", "skateboard", "accordion", "birdcage")
PRESENT = ("flatscreen", "display", "paperback", "textbook", "novel")
"""Nouns that the ontology lacks. The first room has a TV and books."""
PAUSE = 0.3
MODELS = Models()
NEEDS_CAP = torch.backends.cpu.get_cpu_capability() != "AVX512" and not hasattr(MODELS.config, "int8")
"""Releases before int8 choose bfloat16 even where ATEN_CPU_CAPABILITY forbids it."""
CAP = "import torch; torch.cpu._is_avx512_bf16_supported = bool"


def timed(job, *arguments):
    started = time.perf_counter()
    note = job(*arguments)
    return time.perf_counter() - started, note


def scene_of(frames):
    perception = Perception(models=MODELS)
    perception.warm_up()
    for frame in frames:
        perception.scene.add(frame)
    return perception


def warm_up():
    """Loading and compiling are no part of a query."""
    scene_of(list(open_recording(ROOM))[:3]).segment(TASK)
    gc.freeze()


def tasks(frames, texts):
    from over_ros import asking

    (perception := scene_of(frames)).prepare()
    with tempfile.TemporaryDirectory() as folder:
        perception.save(scene := Path(folder, "scene"))
        main = f"{CAP * NEEDS_CAP}\nfrom find3d_ros.cli.main import main; raise SystemExit(main())"

        def command(text):
            reply = subprocess.check_output([sys.executable, "-c", main, "segment", scene, text, "--json"])
            return json.loads(reply)["status"]

        command(texts[0])
        commands = [timed(command, text) for text in texts[::2]]
    with asking(perception) as ask:
        wording = "open the bottom left drawer of the dresser with the {} on top"
        known, absent, present = (
            [(time.sleep(PAUSE), timed(ask, text))[1] for text in group]
            for group in (texts, map(wording.format, ABSENT), map(wording.format, PRESENT))
        )
    return {
        "A new task on a prepared scene, through the service": known,
        "The same, with a new noun for a thing that is absent": absent,
        "The same, with a new noun for a thing that is there": present,
        "`find3d segment` on a saved scene, start to exit": commands,
    }


def views(clouds):
    def ask(name, parts, cloud):
        return Perception(models=MODELS).find_parts(name, parts, cloud, "views").status.value

    ask("stool", ["top"], clouds[0])
    return {"A first `views` query": [timed(ask, "chair", ["seat", "leg"], cloud) for cloud in clouds]}


def first(frames, up, texts):
    def cold(text):
        (perception := scene_of(frames)).scene.up = up
        return timed(lambda: perception.segment(text).status.value)

    return {"From unindexed keyframes to the first answer": list(map(cold, texts))}


if __name__ == "__main__":
    if NEEDS_CAP:
        torch.cpu._is_avx512_bf16_supported = bool
    section, stored = sys.argv[1:]
    warm_up()
    job = {"tasks": tasks, "views": views, "first": first}[section]
    print(json.dumps(job(*pickle.loads(Path(stored).read_bytes()))))
