import json
import shutil
from zipfile import ZipFile

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from find3d_ros.cli.main import main
from find3d_ros.errors import InvalidData, InvalidRequest
from find3d_ros.evaluation.scenefun3d import visits
from find3d_ros.rendering import look_at
from find3d_ros.scene.camera import Camera, transform
from find3d_ros.simulation import hardware
from find3d_ros.simulation.cabinets import Row, Style, cabinet
from find3d_ros.simulation.item import Placed
from find3d_ros.simulation.materials import IRON
from find3d_ros.simulation.room import Room, shell
from find3d_ros.simulation.scanning import CAMERA, Scan
from find3d_ros.simulation.shapes import pose

SCAN_FROM_ROOM = pose(3, -2, 92, yaw=40)
ARKIT_FROM_SCAN = pose(1, 0.5, -90, yaw=-70, tilt=10)
POSES = [look_at((x, 0.45, 0.9), (1, 1.6, 0.45)) for x in (0.6, 0.9, 1.1, 1.4)]


def write_video(video, resolution, room, size, start):
    """Intrinsics change with each frame, and file names round their stamps."""
    folders = [video / f"{resolution}_{name}" for name in ("wide", "depth", "wide_intrinsics")]
    for folder in folders:
        folder.mkdir(parents=True)
    world_from_room, lines = (ARKIT_FROM_SCAN if resolution == "lowres" else np.eye(4)) @ SCAN_FROM_ROOM, []
    for index, room_from_camera in enumerate(POSES):
        focal, stamp = max(size) * (0.8 + 0.05 * index), start + 0.5 * index + 0.00042
        numbers = (*size, focal, focal, size[0] / 2 + index, size[1] / 2)
        view, stem = room.renderer.render(Camera(*numbers), room_from_camera), f"{video.name}_{stamp:.3f}"
        Image.fromarray(view.color).save(folders[0] / f"{stem}.{'png' if resolution == 'lowres' else 'jpg'}")
        Image.fromarray((1000 * view.depth).round().astype(np.uint16)).save(folders[1] / f"{stem}.png")
        (folders[2] / f"{stem}.pincam").write_text(" ".join(map(str, numbers)))
        camera_from_world = np.linalg.inv(world_from_room @ room_from_camera)
        lines.append(
            [stamp, *Rotation.from_matrix(camera_from_world[:3, :3]).as_rotvec(), *camera_from_world[:3, 3]]
        )
    np.savetxt(video / f"{resolution}_poses.traj", [*lines, [start + 9, *lines[0][1:]]])
    np.save(video / f"{video.name}_transform.npy", ARKIT_FROM_SCAN)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    rng, visit = np.random.default_rng(0), tmp_path_factory.mktemp("scenefun3d") / "420000"
    chest = cabinet(
        rng, "cabinet", 0.7, 0.4, [Row("drawer", 1, 0.2)] * 3, Style("brown", hardware.bar(0.16, IRON))
    )
    room = Room(shell(rng, 2, 2, (0.8, 0.8, 0.8), (0.7, 0.6, 0.5)), [Placed(chest, pose(1, 2))])
    write_video(visit / "42000001", "hires", room, (640, 480), 100)
    write_video(visit / "42000002", "hires", room, (480, 640), 200)
    write_video(visit / "42000001", "lowres", room, (256, 192), 100)

    points, meshes = Scan(room, POSES, [room.renderer.render(CAMERA, each) for each in POSES]).laser_scan()
    trimesh.PointCloud(transform(SCAN_FROM_ROOM, points), colors=(9, 9, 9, 255)).export(
        visit / "420000_laser_scan.ply"
    )
    np.save(visit / "420000_crop_mask.npy", np.arange(len(points)) >= 50)
    top, _, bottom = (np.flatnonzero(room.owns(element)[meshes]).tolist() for element in chest.elements)
    masks = [
        ("a", top, "hook_pull"),
        ("b", bottom, "hook_pull"),
        ("c", [], "rotate"),
        ("d", [60, 61], "exclude"),
    ]
    tasks = [("top", ["a", "c"], "Open the top drawer"), ("both", ["a", "b"], "Open the bottom drawer")]
    files = {
        "annotations": [dict(zip(("annot_id", "indices", "label"), row, strict=True)) for row in masks],
        "descriptions": [
            dict(zip(("desc_id", "annot_id", "description"), row, strict=True)) for row in tasks
        ],
        "motions": [{"motion_id": "m", "annot_id": "a", "motion_type": "trans"}],
    }
    for name, entries in files.items():
        (visit / f"420000_{name}.json").write_text(json.dumps({"visit_id": "420000", name: entries}))
    return visit.parent


@pytest.fixture
def copy(root, tmp_path):
    return shutil.copytree(root, tmp_path / "copy")


@pytest.mark.parametrize(("resolution", "widths"), [("hires", [640] * 4 + [480] * 4), ("lowres", [256] * 4)])
def test_every_frame_lands_on_the_laser_scan(root, resolution, widths):
    truth, frames = visits(root, resolution=resolution)[0].read()
    tree, frames = KDTree(truth.points), list(frames)
    assert [frame.camera.width for frame in frames] == widths
    for frame in frames:
        pixels = (np.random.default_rng(0).uniform(0.2, 0.8, (200, 2)) * frame.depth.shape[::-1]).astype(int)
        points = frame.depth_camera.rays(pixels) * frame.depth[pixels[:, 1], pixels[:, 0], None]
        assert np.percentile(tree.query(transform(frame.world_from_camera, points))[0], 90) < 0.006


def test_tasks_keep_their_instances_and_the_rate_thins_frames(root):
    truth, frames = visits(root, rate=1)[0].read()
    assert [(q.id, len(q.instances), q.motion) for q in truth.queries] == [
        ("top", 1, "trans"),
        ("both", 2, "trans"),
    ]
    assert truth.points[truth.queries[0].instances[0], 2].mean() == pytest.approx(92.63, abs=0.01)
    assert (truth.cropped.tolist(), truth.excluded.tolist()) == (list(range(50)), [60, 61])
    assert [round(frame.stamp) for frame in frames] == [100, 101, 200, 201]


def test_a_visit_without_annotations_can_still_be_asked(copy):
    (copy / "420000/420000_annotations.json").unlink()
    assert [query.instances for query in visits(copy)[0].read()[0].queries] == [None, None]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("420000_laser_scan.ply", "not a scan", "not a PLY"),
        ("420000_descriptions.json", "{", "not JSON"),
        ("420000_annotations.json", '{"annotations": [{"annot_id": "a"}]}', "lack the field"),
        ("42000001/hires_poses.traj", "1 2 3", "expected 7 fields"),
        ("42000001/hires_poses.traj", "5 0 0 0 0 0 0", "No pose"),
    ],
)
def test_damaged_files_are_named(copy, name, content, message):
    (copy / "420000" / name).write_text(content)
    with pytest.raises(InvalidData, match=message):
        list(visits(copy)[0].read()[1])


def test_bad_requests_fail_before_any_work(root, tmp_path, capsys):
    with pytest.raises(InvalidData, match="no SceneFun3D visit"):
        visits(tmp_path)
    with pytest.raises(InvalidRequest, match="no visit 7"):
        visits(root, ["7"])
    both = ["--method", "paper", "--method", "default"]
    assert main(["eval", "scenefun3d", str(root), "--submission", str(tmp_path / "a.zip"), *both]) == 1
    assert "one method" in capsys.readouterr().err


@pytest.mark.models
def test_the_command_finds_the_top_handle_and_writes_a_submission(copy, tmp_path, capsys):
    shutil.rmtree(copy / "420000/42000002")
    assert main(["eval", "scenefun3d", str(copy), "--json", "--submission", str(tmp_path / "a.zip")]) == 0
    top, _, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert (top["status"], top["unsafe"], last["summary"]["present_tasks"]) == ("ok", False, 2)
    assert top["iou"] > 0.25
    assert "predicted_masks/420000_top_000.txt" in ZipFile(tmp_path / "a.zip").namelist()
