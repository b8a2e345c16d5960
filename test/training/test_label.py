import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import trimesh
from models.chat_server_mock import image_in, serving
from PIL import Image
from training import stand_ins

from find3d_ros.cli.main import main
from find3d_ros.config import ModelConfig
from find3d_ros.errors import InvalidData, InvalidRequest, ModelError
from find3d_ros.training.dataset import Example, example_path, list_examples, split
from find3d_ros.training.labelling import namers
from find3d_ros.training.labelling.engine import Engine, Outcome
from find3d_ros.training.labelling.job import fill_dataset
from find3d_ros.training.labelling.proposals import propose
from find3d_ros.training.labelling.sources import find_sources
from find3d_ros.training.settings import LabelConfig


@pytest.fixture
def meshes(tmp_path):
    """Two grey chests with a red knob beyond x = 0.3, and a broken file."""
    body, knob = (
        trimesh.creation.box((0.6, 1, 0.8)),
        trimesh.creation.box(bounds=((0.3, -0.1, -0.1), (0.5, 0.1, 0.1))),
    )
    body.visual.face_colors, knob.visual.face_colors = (120, 120, 120), (230, 20, 20)
    folder = tmp_path / "meshes"
    (folder / "tool_chest").mkdir(parents=True)
    for name in ("tool_chest/a.ply", "Chest_02.ply"):
        (body + knob).export(folder / name)
    (folder / "broken.glb").write_text("version https://git-lfs")
    return folder


def fill(dataset, root, label=None, config=stand_ins.CONFIG):
    fill_dataset(
        dataset, find_sources(root), partial(map, label or stand_ins.engine().label), config, ModelConfig()
    )


def contents(dataset):
    return {path.relative_to(dataset): path.read_bytes() for path in dataset.rglob("*") if path.is_file()}


def test_masks_reach_the_visible_points_only(meshes, tmp_path):
    fill(tmp_path / "set", meshes)
    examples = list(map(Example.read, list_examples(tmp_path / "set")))
    assert [example.category for example in examples] == ["chest", "tool chest"]
    example = examples[0]
    assert set(example.names) == {"knob"}
    x, labelled = example.shape.points[:, 0], example.masks.any(axis=0)
    assert labelled[x > 0.31].mean() > 0.6
    assert not labelled[x < 0.25].any()  # The chest's back lies under the knob's mask, but is hidden.
    assert list(json.loads((tmp_path / "set" / "skipped.json").read_text())) == ["broken.glb"]
    assert Image.open(tmp_path / "set" / "sheets" / "Chest_02.ply.jpg").size == (1280, 320)


def test_a_stopped_run_resumes_but_not_with_other_settings(meshes, tmp_path):
    engine, asked = stand_ins.engine(), []

    def failing_once(source):
        asked.append(source.name)
        if len(asked) == 3:
            raise ModelError("The server went away.")
        return engine.label(source)

    with pytest.raises(ModelError):
        fill(tmp_path / "pieces", meshes, failing_once)
    fill(tmp_path / "pieces", meshes, failing_once)
    assert asked[3:] == ["broken.glb", "tool_chest-a.ply"]
    fill(tmp_path / "whole", meshes)
    assert contents(tmp_path / "pieces") == contents(tmp_path / "whole")
    with pytest.raises(InvalidRequest, match="views was 4, now 10"):
        fill(tmp_path / "whole", meshes, config=LabelConfig())


def test_settings_may_change_until_there_are_results(meshes, tmp_path):
    with pytest.raises(InvalidData, match="No object could be labelled"):
        fill(tmp_path / "set", meshes, lambda source: Outcome(source.name, problem="None."), LabelConfig())
    fill(tmp_path / "set", meshes)
    assert json.loads((tmp_path / "set" / "dataset.json").read_text())["views"] == stand_ins.CONFIG.views


def test_ray_gives_the_same_files(meshes, tmp_path):
    isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if sys.platform != "linux" or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("needs a network namespace for Ray")
    script = """if True:
        import sys; from functools import partial; from pathlib import Path
        from find3d_ros.config import ModelConfig
        from find3d_ros.training.labelling import cluster, job, sources
        from training.stand_ins import CONFIG, engine
        label = partial(cluster.on_ray, make_engine=engine, address="local", workers=1, gpus=0)
        meshes, dataset = map(Path, sys.argv[1:])
        job.fill_dataset(dataset, sources.find_sources(meshes), label, CONFIG, ModelConfig())
    """
    path = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    command = [*isolated, sys.executable, "-c", script, meshes, tmp_path / "ray"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True, timeout=600)
    fill(tmp_path / "here", meshes)
    assert contents(tmp_path / "ray") == contents(tmp_path / "here")


def test_a_vlm_on_a_server_votes_and_names(meshes):
    """This one finds a chest upright if the knob is on top."""
    tinted = []

    def answer(request):
        image = image_in(request)
        if "purple" in request["messages"][-1]["content"][1]["text"]:
            tinted.append((image[..., 2] > image[..., 1].astype(int) + 60).any())
            return '```json\n{"answer": "Pull Knob."}\n```'
        rows = np.nonzero(stand_ins.red(image))[0]
        return json.dumps({"answer": "yes" if len(rows) and rows.mean() < 0.35 * len(image) else "no"})

    with serving(answer) as server:
        engine = Engine(stand_ins.CONFIG, ModelConfig(device="cpu", pointer="vlm", pointer_server=server.url))
        views = []
        engine.sam, engine.embedder = stand_ins.RedSam(), stand_ins.Words()
        engine.sam.encode = lambda image, side: views.append(image) or image
        outcome = engine.label(find_sources(meshes)[0])
    assert b'\\"pull knob\\"' in outcome.example
    assert tinted and all(tinted)
    assert all(np.nonzero(stand_ins.red(view))[0].mean() < 175 for view in views[::2])


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ("Handle.", "handle"),
        ('{"answer": "Unknown part"}', ""),
        ('{"answer": null}', ""),
        ('{"answer": "han', ""),
        ("I am sorry, but I cannot tell what that is.", ""),
    ],
)
def test_replies_that_name_no_part_are_dropped(reply, name):
    namer = namers.VlmNamer(SimpleNamespace(replies=lambda *args: [reply]))
    assert namer.names(np.zeros((4, 4, 3), np.uint8), [np.ones((4, 4), bool)], "mug") == [name]


def test_requests_keep_to_the_rate(monkeypatch):
    clock = [100.0]
    fake = SimpleNamespace(
        monotonic=lambda: clock[-1], sleep=lambda seconds: clock.append(clock[-1] + seconds)
    )
    monkeypatch.setattr(namers, "time", fake)
    paced = namers.Paced(SimpleNamespace(replies=lambda prompts, *args: [clock[-1]]), per_minute=15)
    assert paced.replies("ab", 1) + paced.replies("c", 1) == [100, 104, 108]


def test_masks_are_filtered_by_size_and_cleaned():
    def square(*box):
        mask = np.zeros((200, 200), bool)
        mask[box[1] : box[3], box[0] : box[2]] = True
        return mask

    part = square(30, 30, 70, 70)
    speckled = part & ~square(40, 40, 43, 43) | square(72, 72, 74, 74)
    offered = [speckled, square(30, 30, 71, 71), square(90, 90, 99, 99), square(10, 10, 110, 110)]
    offered += [
        square(150, 150, 190, 190),
        square(0, 80, 30, 110),
    ]  # The background, and one that is cut off.
    sam = SimpleNamespace(
        encode=lambda *args: None,
        candidates=lambda *args: list(zip(offered, np.linspace(1, 0.8, 6), strict=True)),
    )
    pixels = np.argwhere(square(10, 10, 140, 140))[::7]
    found = propose(np.zeros((200, 200, 3), np.uint8), pixels, sam, LabelConfig(crops=1))
    np.testing.assert_array_equal(found, [part])


def test_the_authors_layout_keeps_its_masks_and_split(tmp_path):
    labeled, rng = tmp_path / "labeled", np.random.default_rng(0)
    masks = torch.from_numpy(rng.random((2, 300)) < 0.3).float()
    for uid, file in (("a1", "mask2points.pt"), ("b2", "mask2pts.pt"), ("c3", "misnamed.pt")):
        merged = labeled / "rendered" / f"tea_pot_{uid}" / "oriented" / "masks" / "merged"
        for folder in (merged, labeled / "points" / uid, labeled / "split"):
            folder.mkdir(parents=True, exist_ok=True)
        for name in ("points", "rgb", "normals"):
            torch.save(torch.from_numpy(rng.random((300, 3))), labeled / "points" / uid / f"{name}.pt")
        torch.save(masks, merged / file)
        (merged / "mask_labels.txt").write_text("spout\nlid knob\n")
    (labeled / "split" / "train.txt").write_text("tea_pot_a1\ntea_pot_c3\n")
    (labeled / "split" / "val.txt").write_text("tea_pot_b2\n")
    fill(tmp_path / "set", tmp_path)

    training, validation = split(list_examples(tmp_path / "set"), 0.9)
    assert [path.stem for path in (*training, *validation)] == ["tea_pot_a1", "tea_pot_b2"]
    example = Example.read(validation[0])
    assert (example.category, example.names) == ("tea pot", ("spout", "lid knob"))
    np.testing.assert_array_equal(example.masks, masks)
    assert "mask2points.pt" in json.loads((tmp_path / "set" / "skipped.json").read_text())["tea_pot_c3"]


def test_named_parts_are_imported_and_held_out_ones_are_not(shared, tmp_path, monkeypatch, words):
    monkeypatch.setattr(Engine, "embedder", words)
    bottles = shared / "data" / "partnet-mobility" / "Bottle"
    assert main(["label", str(bottles), "-o", str(tmp_path), "--hold-out", "2"]) == 0
    assert [path.stem for path in list_examples(tmp_path)] == ["3558", "3614"]
    example = Example.read(example_path(tmp_path, "3558"))
    assert (example.category, example.names) == ("bottle", ("body", "lid", "neck"))
    assert (example.masks.sum(axis=0) == 1).all()


def test_bad_inputs_are_named(meshes, tmp_path):
    with pytest.raises(InvalidData, match="is no folder"):
        find_sources(tmp_path / "nowhere")
    (meshes / "tool_chest-a.ply").touch()
    with pytest.raises(InvalidData, match=r"would be called tool_chest-a\.ply"):
        find_sources(meshes)
    (tmp_path / "words.yaml").write_text("mug: handle")
    with pytest.raises(InvalidData, match="part names by category"):
        namers.read_vocabulary(str(tmp_path / "words.yaml"))


@pytest.mark.models
def test_real_models_name_a_mugs_handle(shared, tmp_path):
    sources = find_sources(shared / "data" / "ycb-meshes")
    config = LabelConfig(views=2, grid=12, crops=1, segmenter_side=384)
    outcome = Engine(config, ModelConfig()).label(next(each for each in sources if each.category == "mug"))
    (tmp_path / "mug").write_bytes(outcome.example)
    example = Example.read(tmp_path / "mug")
    handle = example.masks[np.array(example.names) == "handle"].any(axis=0)
    across = example.shape.points[:, :2]
    radii = np.linalg.norm(across - np.median(across, axis=0), axis=1)
    assert handle.sum() > 50
    assert np.median(radii[handle]) > np.percentile(radii, 85)
