import numpy as np
import pytest
from ros.harness import octets
from sensor_msgs.msg import PointCloud2, PointField

from find3d_ros.errors import InvalidData
from find3d_ros.ros.supplied_cloud import read_cloud

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.normal(size=(240, 3)).astype(np.float32)
COLORS = RANDOM.integers(0, 256, (240, 3), np.uint8)
BITS = (COLORS @ [1 << 16, 1 << 8, 1] | 0xFF << 24).astype(np.uint32)
DATATYPES = {
    "u1": PointField.UINT8,
    "u4": PointField.UINT32,
    "f4": PointField.FLOAT32,
    "f8": PointField.FLOAT64,
}


def named(names, columns):
    return dict(zip(names, columns.T, strict=True))


def message(columns, height=1, gap=0, row_gap=0, order="<"):
    """`gap` bytes follow every field, and `row_gap` every row."""
    kinds = [column.dtype.str[1:] for column in columns.values()]
    *offsets, step = np.cumsum([0, *(int(kind[1]) + gap for kind in kinds)]).tolist()
    layout = {
        "names": list(columns),
        "formats": [order + k for k in kinds],
        "offsets": offsets,
        "itemsize": step,
    }
    table = np.zeros(len(POINTS), layout)
    for name, column in columns.items():
        table[name] = column
    rows = np.pad(table.view(np.uint8).reshape(height, -1), ((0, 0), (0, row_gap)))
    return PointCloud2(
        height=height,
        width=len(table) // height,
        fields=[
            PointField(name=name, offset=offset, datatype=DATATYPES[kind], count=1)
            for name, offset, kind in zip(columns, offsets, kinds, strict=True)
        ],
        is_bigendian=order == ">",
        point_step=step,
        row_step=rows.shape[1],
        data=octets(rows),
    )


XYZ = named("xyz", POINTS)


@pytest.mark.parametrize("layout", [{}, {"height": 4, "gap": 3, "row_gap": 10}, {"order": ">"}])
@pytest.mark.parametrize(
    "columns",
    [
        XYZ | {"rgb": BITS.view(np.float32)},
        {"rgba": BITS, "intensity": POINTS[:, 0]} | named("zyx", POINTS[:, ::-1].astype(float)),
        XYZ | named("rgb", COLORS),
        XYZ | named(("red", "green", "blue"), COLORS / np.float32(255)),
    ],
)
def test_every_layout_gives_the_same_object(columns, layout):
    shape = read_cloud(message(columns, **layout))
    np.testing.assert_array_equal(shape.points, POINTS)
    np.testing.assert_array_equal(shape.colors, COLORS)


def test_holes_are_dropped_colour_is_optional_and_normals_are_kept():
    holed = POINTS.copy()
    holed[:10, 0], holed[10:20, 2] = np.nan, np.inf
    shape = read_cloud(message(named("xyz", holed) | named(("normal_x", "normal_y", "normal_z"), POINTS)))
    np.testing.assert_array_equal(shape.points, POINTS[20:])
    np.testing.assert_allclose(
        shape.normals * np.linalg.norm(POINTS[20:], axis=1)[:, None], POINTS[20:], 1e-5
    )
    assert shape.colors is None


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"width": 2_000_000}, "8000000 points.*at most 5000000"),
        ({"width": 10}, "40 finite points"),
        ({"height": 5}, "2880 bytes of data"),
        ({"row_step": 0}, "row_step is 0"),
        ({"point_step": 8}, "z ends beyond"),
        ({"fields": [PointField(name="intensity")]}, "x, y and z, but has: intensity"),
        ({"fields": [PointField(name=name) for name in "xyz"]}, "unknown datatype 0"),
    ],
)
def test_a_faulty_cloud_is_explained(changes, fault):
    cloud = message(XYZ, height=4)
    for name, value in changes.items():
        setattr(cloud, name, value)
    with pytest.raises(InvalidData, match=fault):
        read_cloud(cloud)
