import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from find3d_ros.errors import InvalidData
from find3d_ros.recordings import RecordingOptions, open_recording
from find3d_ros.recordings.text_tables import read_matrix
from find3d_ros.scene.camera import Camera, pose_matrix

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
K = "50 0 15.5\n0 51 11.5\n0 0 1\n"
POSE_STAMPS = np.arange(-0.1, 3.2, 0.1)
EPOCH = 1_305_031_102.0


def write_images(color, depth, reading, size=(24, 32)):
    cv2.imwrite(str(color), np.full((24, 32, 3), (10, 20, 30), np.uint8))
    cv2.imwrite(str(depth), np.full(size, reading, np.uint16))


def pose_at(seconds):
    """Steady motion, which interpolation gets exactly."""
    return np.array([1.0, -2.0, 0.5]) * seconds, Rotation.from_rotvec(np.array([0.3, 0.5, -0.2]) * seconds)


def seven_scenes(folder, numbers=(0,), size=(24, 32)):
    (folder / "camera-intrinsics.txt").write_text(K)
    for number in numbers:
        stem = folder / f"frame-{number}"
        write_images(f"{stem}.color.png", f"{stem}.depth.png", 1000 + number, size)
        np.savetxt(f"{stem}.pose.txt", pose_matrix(*pose_at(number)))
    return folder


def tum(folder, stamps=(0.1,), skew=0.0, poses=POSE_STAMPS):
    (folder / "camera-intrinsics.txt").write_text(K)
    for index, stamp in enumerate(stamps):
        write_images(folder / f"c{index}.png", folder / f"d{index}.png", 5000 + round(5000 * stamp))
    for name, prefix, shift in (("rgb", "c", 0), ("depth", "d", skew)):
        rows = [f"{EPOCH + stamp + shift:.6f} {prefix}{index}.png" for index, stamp in enumerate(stamps)]
        (folder / f"{name}.txt").write_text("\n".join(["# timestamp filename", *rows]))
    rows = [(EPOCH + t, *pose_at(t)[0], *pose_at(t)[1].as_quat() * (-1) ** i) for i, t in enumerate(poses)]
    np.savetxt(folder / "groundtruth.txt", rows, fmt="%.6f")
    return folder


@quick
@given(st.sets(st.integers(0, 2000), min_size=1, max_size=4))
def test_seven_scenes_frames_come_in_numeric_order(tmp_path_factory, numbers):
    frames = open_recording(seven_scenes(tmp_path_factory.mktemp("scan"), numbers))
    for number, frame in zip(sorted(numbers), frames, strict=True):
        np.testing.assert_allclose(frame.world_from_camera, pose_matrix(*pose_at(number)))
        np.testing.assert_allclose(frame.depth, 1 + number / 1000, rtol=1e-6)
        assert frame.color[0, 0].tolist() == [30, 20, 10]
        assert frame.camera == Camera(32, 24, 50, 51, 15.5, 11.5)


@quick
@given(st.lists(st.integers(0, 60), min_size=1, max_size=4, unique=True), st.floats(-0.019, 0.019))
def test_tum_images_get_their_own_depth_and_pose(tmp_path_factory, ticks, skew):
    stamps = [0.047 * tick for tick in ticks]
    frames = open_recording(tum(tmp_path_factory.mktemp("scan"), stamps, skew))
    for stamp, frame in zip(sorted(stamps), frames, strict=True):
        assert frame.stamp == pytest.approx(EPOCH + stamp, abs=1e-5)
        np.testing.assert_allclose(frame.depth, 1 + stamp, atol=1e-3)
        np.testing.assert_allclose(frame.world_from_camera, pose_matrix(*pose_at(stamp)), atol=3e-3)


@quick
@given(
    st.lists(st.floats(-1e6, 1e6), min_size=9, max_size=9),
    st.sampled_from([" ", "\t", ",", ", ", ";", "   "]),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n", " # a note\n"]),
    st.sampled_from(["", "\ufeff", "# fx 0 cx\n", "\n"]),
)
def test_tables_read_as_people_save_them(tmp_path_factory, numbers, separator, ending, start):
    matrix, path = np.reshape(numbers, (3, 3)), tmp_path_factory.mktemp("table") / "k.txt"
    path.write_bytes(
        (start + ending.join(separator.join(map(repr, row)) for row in matrix.tolist())).encode()
    )
    assert (read_matrix(path, 3) == matrix).all()


def test_tum_poses_are_neither_extrapolated_nor_guessed_across_a_gap(tmp_path):
    recording = open_recording(tum(tmp_path, (0.0, 0.15, 0.5, 1.05, 2.0), poses=(0.1, 0.2, 1.0, 1.1)))
    assert [round(frame.stamp - EPOCH, 3) for frame in recording] == [0.15, 1.05]


def test_tum_clocks_that_disagree_are_named(tmp_path):
    with pytest.raises(InvalidData, match="one clock"):
        open_recording(tum(tmp_path, skew=0.5))


def test_lost_poses_and_saturated_depth_are_skipped(tmp_path):
    seven_scenes(tmp_path, (1, 2))
    np.savetxt(tmp_path / "frame-1.pose.txt", np.full((4, 4), -np.inf))
    write_images(tmp_path / "frame-2.color.png", tmp_path / "frame-2.depth.png", 65535)
    (frame,) = open_recording(tmp_path)
    assert not frame.depth.any()


def test_smaller_depth_shares_the_view_and_options_override(tmp_path):
    (frame,) = open_recording(seven_scenes(tmp_path, size=(12, 16)))
    assert frame.depth_camera == Camera(16, 12, 25, 25.5, 7.5, 5.5)
    (frame,) = open_recording(tmp_path, RecordingOptions((40, 40, 16, 12), (30, 30, 8, 6), 500))
    assert (frame.camera.fx, frame.depth_camera.fx, frame.depth[0, 0]) == (40, 30, 2)


@pytest.mark.parametrize(
    ("layout", "name", "content", "cause"),
    [
        (seven_scenes, "camera-intrinsics.txt", None, "--intrinsics"),
        (seven_scenes, "camera-intrinsics.txt", b"525 0 320\n0 525 240\n0 0 1", "another image size"),
        (seven_scenes, "camera-intrinsics.txt", b"50 0 0\n0 51 0\n15.5 11.5 1", "fx 0 cx"),
        (seven_scenes, "camera-intrinsics.txt", b"50,0 0 15,5\n0 51 11,5\n0 0 1", "line 1: expected 3"),
        (seven_scenes, "camera-intrinsics.txt", K.encode("utf-16"), "Save it as UTF-8"),
        (seven_scenes, "frame-0.depth.png", None, "depth.png is missing"),
        (seven_scenes, "frame-0.depth.png", b"", "damaged"),
        (seven_scenes, "frame-0.pose.txt", b"1 0 0 0\n0 1 0 0\n0 0 1 0", "3 rows"),
        (seven_scenes, "frame-0.pose.txt", b"1 0 0 0\n0 1 0 0\n0 0 1 0\n4 5 6 1", "last column"),
        (tum, "groundtruth.txt", None, "groundtruth.txt is missing"),
        (tum, "groundtruth.txt", b"1 0 0 0 0 0 0 2", "unit quaternions"),
        (tum, "rgb.txt", b"timestamp filename\n1 c0.png", "'timestamp'"),
        (tum, "rgb.txt", b"nan c0.png", "finite"),
        (tum, "c0.png", None, "c0.png is missing"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(tmp_path, layout, name, content, cause):
    path = layout(tmp_path) / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(InvalidData, match=cause):
        list(open_recording(tmp_path))


def test_another_folder_is_told_what_a_recording_is(tmp_path):
    with pytest.raises(InvalidData, match="Expected a bag, a TUM folder"):
        open_recording(tmp_path)
