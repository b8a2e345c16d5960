"""The readers, on small sets that are written here in the benchmarks' layouts."""

import json

import h5py
import numpy as np
import pytest
import torch
import trimesh
from pypcd4 import PointCloud
from safetensors.torch import save_file
from scipy.spatial.transform import Rotation

from find3d_ros.cli.main import main
from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.evaluation.objaverse import objaverse
from find3d_ros.evaluation.part_benchmark import PartScore, summarise
from find3d_ros.evaluation.partnete import partnete
from find3d_ros.evaluation.shapenetpart import FIRST_ID, shapenetpart
from find3d_ros.parts.models import PartModels
from find3d_ros.parts.network.model import Find3D

POINTS = np.random.default_rng(0).uniform(size=(200, 3)).astype(np.float32) * np.float32([1, 0.2, 0.1])
QUARTER = (np.arange(200) < 50).astype(int)
"""1 on a quarter of the points, else 0."""


@pytest.fixture
def unseen(tmp_path):
    for name in ("coffee_mug_a1", "coffee_mug_b2"):
        (tmp_path / name).mkdir()
        cloud = np.hstack([POINTS, np.tile(np.float32([0, 0, 1]), (200, 1))])
        fields = ("x", "y", "z", "normal_x", "normal_y", "normal_z")
        PointCloud.from_points(cloud, fields, [np.float32] * 6).save(tmp_path / name / "points5000.pcd")
        np.save(tmp_path / name / "labels.npy", 2 - QUARTER)
        (tmp_path / name / "label_map.json").write_text('{"2": "body", "1": "handle"}')
    return tmp_path


@pytest.fixture
def shapenet(tmp_path):
    """Two mugs, whose part ids are 36 and 37, and a bag, with 4 and 5."""
    (tmp_path / "hdf5_data").mkdir()
    for side in ("train", "test"):
        with h5py.File(tmp_path / "hdf5_data" / f"ply_data_{side}0.h5", "w") as file:
            file["data"], file["label"] = [POINTS] * 3, np.uint8([[11], [11], [1]])
            file["pid"] = np.uint8([37 - QUARTER, 37 - QUARTER, 4 + QUARTER])
    return tmp_path


@pytest.fixture
def ensemble(tmp_path):
    (tmp_path / "PartNetE_meta.json").write_text('{"TrashCan": ["footpedal", "lid"], "USB": ["cap"]}')
    folder = tmp_path / "test" / "TrashCan" / "102"
    folder.mkdir(parents=True)
    trimesh.PointCloud(POINTS, np.full((200, 3), 99, np.uint8)).export(folder / "pc.ply")
    np.save(folder / "label.npy", {"semantic_seg": 2 * QUARTER - 1, "instance_seg": QUARTER})
    torch.save(torch.tensor([0.3, 1.0, 4.0]), folder / "rand_rotation.pt")
    return tmp_path


def test_objaverse(unseen):
    read = objaverse(unseen).objects[0]
    plain, turned = read(False), read(True)
    assert (plain.category, plain.parts) == ("coffee mug", ("handle", "body"))
    np.testing.assert_array_equal(plain.shape.points, POINTS)
    assert np.abs(turned.shape.points - POINTS).max() > 0.1
    np.testing.assert_allclose(
        (turned.shape.points * turned.shape.normals).sum(axis=1), POINTS[:, 2], atol=1e-6
    )
    np.save(unseen / "coffee_mug_a1" / "labels.npy", QUARTER[1:])
    with pytest.raises(InvalidData, match="200 finite points, but 199 labels"):
        read(False)


def test_shapenetpart(shapenet):
    assert FIRST_ID.tolist() == [0, 4, 6, 8, 12, 16, 19, 22, 24, 28, 30, 36, 38, 41, 44, 47, 50]
    (shapenet / "names.json").write_text('{"mug": ["grip", "cup"]}')
    mug, bag = (read(False) for read in shapenetpart(shapenet, 1, shapenet / "names.json").objects)
    assert (mug.parts, bag.category, bag.parts) == (("grip", "cup"), "bag", ("handle", "body"))
    np.testing.assert_array_equal([mug.labels, bag.labels], [2 - QUARTER, 1 + QUARTER])


def test_partnete(ensemble):
    with pytest.raises(InvalidRequest, match="--allow-pickle"):
        partnete(ensemble)
    (model,) = (read(True) for read in partnete(ensemble, allow_pickle=True).objects)
    assert model.category == "trash can"
    np.testing.assert_array_equal(model.labels, 2 * QUARTER)
    x, y, z = (Rotation.from_rotvec(row).as_matrix() for row in np.diag([0.3, 1.0, 4.0]))
    np.testing.assert_allclose(model.shape.points, POINTS @ (z @ y @ x).T, atol=1e-6)


def test_means_are_over_classes_or_objects():
    ious = [("mug", 0.2), ("mug", 0.4), ("bag", 0.9), ("bag", None)]
    results = [PartScore("", category, "m", "o", "p", iou) for category, iou in ious]
    assert [summarise(results, by_class)["m", "o", "p"] for by_class in (True, False)] == pytest.approx(
        [60, 50]
    )


@pytest.mark.parametrize(
    ("command", "root", "sign", "expected"),
    [
        (["objaverse"], "unseen", 1, {"find3d": 12.5, "paper": 12.5, "largest part": 37.5}),
        (["shapenetpart"], "shapenet", -1, {"find3d": 0, "paper": 25, "largest part": 37.5}),
        (["partnete", "--allow-pickle"], "ensemble", -1, {"find3d": 0, "paper": 0, "largest part": 25}),
    ],
)
def test_eval(command, root, sign, expected, request, words, tmp_path, monkeypatch, capsys):
    """With a network that says "handle" everywhere, or "no part", which ShapeNetPart does not allow."""
    network = Find3D(max_width=64).requires_grad_(False)
    network.fc4.weight.zero_()
    handle, *others = words.texts(["handle", "body", "footpedal", "lid"])
    network.fc4.bias.copy_(torch.from_numpy(sign * handle - 2 * sum(others)))
    save_file(network.state_dict(), tmp_path / "model.safetensors")
    monkeypatch.setattr(PartModels, "siglip", words)
    options = ["--checkpoint", str(tmp_path), "--method", "find3d", "--method", "paper", "--json"]
    assert main(["eval", *command, str(request.getfixturevalue(root)), *options]) == 0
    means = [row for row in map(json.loads, capsys.readouterr().out.splitlines()) if "miou" in row]
    assert len(means) == 3 * 2 * 2
    assert [row["miou"] for row in means] == pytest.approx([expected[row["method"]] for row in means])
