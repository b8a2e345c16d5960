import numpy as np
import pytest
import trimesh
from PIL import Image

from find3d_ros.errors import InvalidData
from find3d_ros.parts import shape as shape_module
from find3d_ros.parts.files import read_shape
from find3d_ros.parts.shape import Shape
from find3d_ros.scene.camera import unit

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(120, 3)).astype(np.float32)
COLORS = RNG.integers(256, size=(120, 3)).astype(np.uint8)
NORMALS = unit(POINTS)
PACKED = (COLORS.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)).astype("<u4")


def assert_whole(shape, normals=True):
    np.testing.assert_allclose(shape.points, POINTS, atol=1e-6)
    np.testing.assert_array_equal(shape.colors, COLORS)
    if normals:
        np.testing.assert_allclose(shape.normals, NORMALS, atol=1e-5)


def lines(*columns):
    return "".join(
        " ".join(str(x) for part in row for x in part) + "\n" for row in zip(*columns, strict=True)
    )


def ply_header(encoding):
    floats = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    colors = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    return f"ply\nformat {encoding} 1.0\nelement vertex 120\n{floats}{colors}end_header\n"


def pcd_header(encoding, color_type):
    return (
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z normal_x normal_y normal_z rgb\nSIZE 4 4 4 4 4 4 4\n"
        f"TYPE F F F F F F {color_type}\nCOUNT 1 1 1 1 1 1 1\nWIDTH 120\nHEIGHT 1\n"
        f"VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 120\nDATA {encoding}\n"
    )


def rows(*columns):
    return np.hstack([np.ascontiguousarray(c).view(np.uint8).reshape(120, -1) for c in columns]).tobytes()


FILES = {
    "text.ply": (ply_header("ascii") + lines(POINTS, NORMALS, COLORS)).encode(),
    "binary.PLY": ply_header("binary_little_endian").encode() + rows(POINTS, NORMALS, COLORS),
    "text.pcd": (pcd_header("ascii", "U") + lines(POINTS, NORMALS, PACKED[:, None])).encode(),
    "padded-text.pcd": (pcd_header("ascii", "U") + lines(POINTS, NORMALS, PACKED[:, None]))
    .replace("\n", " \r\n")
    .encode(),
    "binary.pcd": pcd_header("binary", "F").encode() + rows(POINTS, NORMALS, PACKED),
}


@pytest.mark.parametrize("name", FILES)
def test_clouds_are_read_whole(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert_whole(read_shape(tmp_path / name))


@pytest.mark.parametrize("name", FILES)
def test_a_cut_file_is_refused(tmp_path, name):
    cut = b"\n".join(FILES[name].split(b"\n")[:-6]) if "text" in name else FILES[name][: -28 * 5]
    (tmp_path / name).write_bytes(cut)
    with pytest.raises(InvalidData, match=name):
        read_shape(tmp_path / name)


@pytest.mark.parametrize("blocks", [(COLORS, NORMALS), (NORMALS, COLORS / 255), (COLORS / 255,)])
def test_npy_columns_are_told_apart(tmp_path, blocks):
    np.save(tmp_path / "a.npy", np.hstack([POINTS, *blocks]))
    assert_whole(read_shape(tmp_path / "a.npy"), normals=len(blocks) == 2)


@pytest.mark.parametrize("suffix", ["obj", "glb"])
def test_clouds_in_mesh_formats(tmp_path, suffix):
    trimesh.PointCloud(POINTS, COLORS).export(tmp_path / f"a.{suffix}")
    assert_whole(read_shape(tmp_path / f"a.{suffix}"), normals=False)


@pytest.mark.parametrize("suffix", ["obj", "glb", "ply", "stl"])
def test_meshes_are_sampled_by_area(tmp_path, suffix):
    trimesh.creation.box((1, 2, 4)).export(tmp_path / f"box.{suffix}")
    shape = read_shape(tmp_path / f"box.{suffix}")
    np.testing.assert_allclose(np.abs(shape.normals).mean(axis=0), np.array([8, 4, 2]) / 14, atol=0.01)
    np.testing.assert_allclose((shape.points * shape.normals) @ (2, 1, 0.5), 1, atol=1e-5)


def test_textures_colour_the_samples(tmp_path):
    image = np.zeros((64, 64, 3), np.uint8)
    image[:32, :, 0], image[32:, :, 2] = 255, 255
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    visual = trimesh.visual.TextureVisuals(corners[:, :2], image=Image.fromarray(image))
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual).export(tmp_path / "a.glb")
    shape = read_shape(tmp_path / "a.glb")
    assert (shape.colors[shape.points[:, 1] > 0.55] == (255, 0, 0)).all()
    assert (shape.colors[shape.points[:, 1] < 0.45] == (0, 0, 255)).all()


def test_rows_without_a_position_are_dropped():
    points, colors, normals = (
        np.insert(a.astype(float), 7, np.nan, axis=0) for a in (POINTS, COLORS, NORMALS)
    )
    shape = Shape.from_arrays(points, colors, normals)
    assert_whole(shape)
    assert Shape.from_arrays(POINTS, COLORS, NORMALS * 0).normals is None


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ((POINTS[:20],), "20 finite points; parts need at least 100"),
        ((POINTS * np.nan,), "0 finite points"),
        ((POINTS * 0,), "in one place"),
        ((POINTS.T,), r"N×3 numbers, but are \(3, 120\)"),
        ((POINTS, COLORS[:5]), "Colours must be 120×3"),
        ((POINTS, COLORS * 300.0), "from 0 to 255"),
    ],
)
def test_bad_arrays_are_named(arrays, message):
    with pytest.raises(InvalidData, match=message):
        Shape.from_arrays(*arrays)


def test_size_limit(monkeypatch):
    monkeypatch.setattr(shape_module, "MAX_POINTS", 110)
    with pytest.raises(InvalidData, match="at most 110"):
        Shape.from_arrays(POINTS)


@pytest.mark.parametrize("name", ["a.ply", "a.pcd", "a.npy", "a.obj", "a.glb", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"not what the name says\n"])
def test_foreign_content_names_the_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidData, match=name):
        read_shape(tmp_path / name)
