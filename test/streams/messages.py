"""Stand-ins for ROS messages: the same fields, with no ROS."""

from types import SimpleNamespace as Message

import numpy as np

OPTICAL = "camera_optical_frame"
IDENTITY = (0.0, 0.0, 0.0, 1.0)


def header(seconds=1.0, frame=OPTICAL):
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Message(stamp=Message(sec=sec, nanosec=nanosec), frame_id=frame)


def image(pixels, encoding, seconds=1.0, frame=OPTICAL, padding=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=0xAB)
    return Message(
        header=header(seconds, frame),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def compressed(data, format, seconds=1.0):
    return Message(header=header(seconds), format=format, data=np.frombuffer(bytes(data), np.uint8))


def info(width=64, height=48, f=50.0, d=(), model="plumb_bob", binning=0, roi=(0, 0, 0, 0), rectified_f=None):
    cx, cy, p = width / 2, height / 2, rectified_f or f
    return Message(
        header=header(),
        width=width,
        height=height,
        distortion_model=model,
        d=np.array(d, float),
        k=np.array([f, 0, cx, 0, f, cy, 0, 0, 1], float),
        r=np.eye(3).ravel(),
        p=np.array([p, 0, cx, 0, 0, p, cy, 0, 0, 0, 1, 0], float),
        binning_x=binning,
        binning_y=binning,
        roi=Message(x_offset=roi[0], y_offset=roi[1], width=roi[2], height=roi[3], do_rectify=False),
    )


def components(values):
    return Message(**dict(zip("xyzw", map(float, values), strict=False)))


def pose(seconds, position=(0, 0, 0), rotation=IDENTITY, frame="map"):
    placed = Message(position=components(position), orientation=components(rotation))
    return Message(header=header(seconds, frame), pose=placed)


def odometry(seconds, position=(0, 0, 0), rotation=IDENTITY, child="base_link"):
    stamped = pose(seconds, position, rotation, "odom")
    return Message(header=stamped.header, child_frame_id=child, pose=Message(pose=stamped.pose))


def transform(parent, child, seconds=0.0, position=(0, 0, 0), rotation=IDENTITY):
    placed = Message(translation=components(position), rotation=components(rotation))
    return Message(header=header(seconds, parent), child_frame_id=child, transform=placed)


def wall(seconds, frame=OPTICAL, millimetres=2000):
    """Colour and depth of a grey wall."""
    color = image(np.full((48, 64, 3), 128, np.uint8), "rgb8", seconds, frame)
    return color, image(np.full((48, 64), millimetres, np.uint16), "16UC1", seconds, frame)
