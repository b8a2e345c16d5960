import struct
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from streams.messages import compressed, image

from find3d_ros.errors import InvalidData
from find3d_ros.streams.images import decode_color, decode_depth

RGB = np.random.default_rng(0).integers(0, 256, (2, 3, 3), np.uint8)
RGBA = np.dstack([RGB, np.full((2, 3), 7, np.uint8)])
ORANGE = (230, 120, 20)


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("rgb8", RGB),
        ("bgr8", RGB[..., ::-1]),
        ("8UC3", RGB[..., ::-1]),
        ("rgba8", RGBA),
        ("bgra8", RGBA[..., [2, 1, 0, 3]]),
        ("rgb16", (RGB.astype(int) * 256 + 9).astype(">u2")),
        ("bgr16", (RGB[..., ::-1].astype(int) * 256 + 9).astype("<u2")),
    ],
)
def test_colour_encodings_with_padded_rows(encoding, pixels, padding):
    np.testing.assert_array_equal(decode_color(image(pixels, encoding, padding=padding)), RGB)


def test_mono_becomes_grey():
    np.testing.assert_array_equal(decode_color(image(RGB[..., 0], "mono8")), RGB[..., [0, 0, 0]])


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_patterns(pattern):
    tile = np.array([ORANGE["rgb".index(letter)] for letter in pattern], np.uint8).reshape(2, 2)
    assert tuple(decode_color(image(np.tile(tile, (4, 4)), f"bayer_{pattern}8"))[4, 4]) == ORANGE


@pytest.mark.parametrize(("encoding", "order"), [("yuv422", "uyvy"), ("yuv422_yuy2", "yuyv")])
def test_yuv_red(encoding, order):
    red = np.array([{"y": 81, "u": 90, "v": 240}[letter] for letter in order], np.uint8).reshape(1, 2, 2)
    np.testing.assert_allclose(decode_color(image(red, encoding))[0, 0], (255, 0, 0), atol=2)


def test_truncated_and_unknown_images_are_refused():
    message = image(RGB, "rgb8", padding=3)
    message.data = message.data[:-1]
    with pytest.raises(InvalidData, match="step 12 has 23 bytes"):
        decode_color(message)
    with pytest.raises(InvalidData, match=r"'rgb8'; use one of: 16UC1"):
        decode_depth(image(RGB, "rgb8"))


def test_millimetres_and_metres_give_the_same_depth():
    millimetres = decode_depth(image(np.full((2, 2), 1500, np.uint16), "16UC1"))
    np.testing.assert_array_equal(millimetres, decode_depth(image(np.full((2, 2), 1.5, np.float32), "32FC1")))
    assert decode_depth(image(np.full((1, 1), 7500, np.uint16), "mono16"), 5000) == millimetres[0, 0] == 1.5


def test_unmeasured_pixels_give_no_reading():
    row = np.array([[np.nan, np.inf, -np.inf, 0, -1, 1.0]], np.float32)
    assert decode_depth(image(row, "32FC1")).tolist() == [[0, 0, 0, 0, 0, 1]]


def test_big_endian_depth():
    message = image(np.array([[1000]], ">u2"), "16UC1", padding=1)
    assert bytes(message.data[:2]) == b"\x03\xe8"
    assert decode_depth(message) == 1.0


@pytest.mark.parametrize(
    ("format", "suffix", "encoded"),
    [
        ("rgb8; jpeg compressed bgr8", ".jpg", ORANGE[::-1]),
        ("jpeg", ".jpg", ORANGE[::-1]),
        ("bgra8; png compressed bgr8", ".png", ORANGE[::-1]),
        ("rgb8; png compressed rgb8", ".png", ORANGE),
    ],
)
def test_compressed_colour(format, suffix, encoded):
    data = cv2.imencode(suffix, np.full((16, 16, 3), encoded, np.uint8))[1]
    np.testing.assert_allclose(decode_color(compressed(data, format))[8, 8], ORANGE, atol=3)


def rvl(values):
    """The encoder, written from the format's description."""
    numbers, previous = [], 0
    runs = [list(run) for _, run in groupby(values.ravel().astype(np.int16).tolist(), bool)]
    runs = [[], *runs] if runs[0][0] else runs
    for zeros, readings in zip(runs[::2], [*runs[1::2], []], strict=False):
        numbers += [len(zeros), len(readings)]
        for value in readings:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
    digits = ""
    for number in numbers:
        *low, top = (int(digit) for digit in reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in low) + f"{top:x}"
    words = [int(digits[start : start + 8].ljust(8, "0"), 16) for start in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", values.shape[1], values.shape[0], *words)


@pytest.mark.parametrize("codec", [" png", "", " rvl"])
@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_depth_matches_raw(encoding, codec):
    rng = np.random.default_rng(1)
    metres = rng.uniform(0.2, 4, (24, 32)) * (rng.random((24, 32)) > 0.3)
    a = 100 * 101
    b = 1 - a / 10
    inverse = np.where(metres > 0, a / np.maximum(metres, 0.1) + b, 0)
    values = (metres * 1000 if encoding == "16UC1" else inverse).astype(np.uint16)
    body = rvl(values) if codec == " rvl" else bytes(cv2.imencode(".png", values)[1])
    message = compressed(struct.pack("<iff", 0, a, b) + body, f"{encoding}; compressedDepth{codec}")
    np.testing.assert_allclose(decode_depth(message), metres, atol=0.002)


def test_depth_compressed_as_a_picture_is_refused():
    data = cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1]
    with pytest.raises(InvalidData, match="compressedDepth"):
        decode_depth(compressed(data, "16UC1; jpeg compressed mono8"))


def test_rvl_size_is_bounded_before_decoding():
    message = compressed(bytes(12) + struct.pack("<II", 2**31, 2**31), "16UC1; compressedDepth rvl")
    with pytest.raises(InvalidData, match="pixels"):
        decode_depth(message)


@settings(deadline=None, derandomize=True)
@given(st.binary(max_size=64), st.sampled_from(["rvl", "png"]))
def test_damaged_depth_is_refused_or_has_the_stated_size(noise, codec):
    message = compressed(bytes(12) + struct.pack("<II", 3, 2) + noise, f"16UC1; compressedDepth {codec}")
    try:
        assert decode_depth(message).shape == (2, 3)
    except InvalidData as error:
        assert "image" in str(error)
