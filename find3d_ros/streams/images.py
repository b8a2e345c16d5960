"""sensor_msgs/Image and CompressedImage to arrays."""

import io
import struct
from typing import Any

import cv2
import numpy as np
from PIL import Image

from find3d_ros.errors import InvalidData
from find3d_ros.scene.frame import MAX_IMAGE_PIXELS
from find3d_ros.streams.rvl import decode_rvl

# Encoding: sample type, channels, conversion to RGB. OpenCV names a Bayer pattern by its second row.
COLOR_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "rgb8": ("u1", 3, None),
    "bgr8": ("u1", 3, cv2.COLOR_BGR2RGB),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2RGB),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "rgb16": ("u2", 3, None),
    "bgr16": ("u2", 3, cv2.COLOR_BGR2RGB),
    "rgba16": ("u2", 4, cv2.COLOR_RGBA2RGB),
    "bgra16": ("u2", 4, cv2.COLOR_BGRA2RGB),
    "mono16": ("u2", 1, cv2.COLOR_GRAY2RGB),
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "8UC3": ("u1", 3, cv2.COLOR_BGR2RGB),
    "8UC4": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": ("u1", 1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": ("u1", 1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": ("u1", 1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": ("u1", 1, cv2.COLOR_BayerGB2RGB),
}
DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "64FC1": "f8"}

# compressedDepth starts with a format number and the two terms of its inverse-depth quantisation.
DEPTH_HEADER = struct.Struct("<iff")
RVL_HEADER = struct.Struct("<II")


def encoding_of(message: Any) -> str:
    """The encoding of an image, or the one that it had before it was compressed."""
    return message.format.partition(";")[0].strip() if _is_compressed(message) else message.encoding


def decode_color(message: Any) -> np.ndarray:
    """(H, W, 3) uint8 RGB."""
    if _is_compressed(message):
        pixels, encoding = _decompress_color(message)
    else:
        encoding = message.encoding
        _check_encoding("colour", encoding, COLOR_ENCODINGS)
        pixels = _unpack(message, *COLOR_ENCODINGS[encoding][:2])
    if pixels.itemsize == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    conversion = COLOR_ENCODINGS[encoding][2]
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise InvalidData(f"A colour image of shape {pixels.shape} cannot be {encoding}.") from error


def decode_depth(message: Any, units_per_metre: float = 0.0) -> np.ndarray:
    """(H, W) float32 metres, 0 where there is no reading. The default unit is the encoding's (REP 118)."""
    if _is_compressed(message):
        values = _decompress_depth(message)
    else:
        _check_encoding("depth", message.encoding, DEPTH_ENCODINGS)
        values = _unpack(message, DEPTH_ENCODINGS[message.encoding], 1)[..., 0]
    scale = units_per_metre or (1.0 if values.dtype.kind == "f" else 1000.0)
    metres = values.astype(np.float32) / np.float32(scale)
    metres[~((metres > 0) & (metres < np.inf))] = 0
    return metres


def _is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _check_encoding(kind: str, encoding: str, known: dict[str, Any]) -> None:
    if encoding not in known:
        raise InvalidData(f"The {kind} image has encoding {encoding!r}; use one of: {', '.join(known)}.")


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_IMAGE_PIXELS:
        raise InvalidData(f"An image is {width}×{height}; it must have 1 to {MAX_IMAGE_PIXELS} pixels.")


def _unpack(message: Any, sample: str, channels: int) -> np.ndarray:
    """(H, W, channels) in this machine's byte order, without the rows' padding."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    _check_size(width, height)
    dtype = np.dtype((">" if message.is_bigendian else "<") + sample)
    pixel = channels * dtype.itemsize
    if step < width * pixel or len(message.data) != step * height:
        raise InvalidData(
            f"A {width}×{height} {message.encoding} image with step {step} has {len(message.data)} bytes. "
            f"It needs step × height bytes, and a step of at least {width * pixel}."
        )
    view = np.ndarray((height, width, channels), dtype, message.data, strides=(step, pixel, dtype.itemsize))
    return view.astype(sample, order="C")


def _read_file(data: np.ndarray, flags: int) -> np.ndarray:
    try:
        # Pillow reads the size alone, so that a small file cannot claim gigabytes.
        _check_size(*Image.open(io.BytesIO(data.tobytes())).size)
    except (OSError, Image.DecompressionBombError) as error:
        raise InvalidData("A compressed image is not a JPEG, PNG or TIFF file of a usable size.") from error
    pixels = cv2.imdecode(data, flags)
    if pixels is None:
        raise InvalidData("A compressed image is damaged or cut short.")
    return pixels


def _decompress_color(message: Any) -> tuple[np.ndarray, str]:
    data, original = np.frombuffer(message.data, np.uint8), encoding_of(message)
    unconverted = message.format.rstrip().endswith("compressed")
    if unconverted and original.startswith("bayer") and original in COLOR_ENCODINGS:
        return _read_file(data, cv2.IMREAD_GRAYSCALE), original
    # The decoder returns the channels in the order in which they went into the encoder.
    order = "rgb8" if "compressed rgb" in message.format else "bgr8"
    return _read_file(data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION), order


def _decompress_depth(message: Any) -> np.ndarray:
    data = np.frombuffer(message.data, np.uint8)
    if "compressedDepth" not in message.format:
        return _read_depth_file(data)
    if len(data) < DEPTH_HEADER.size + RVL_HEADER.size:
        raise InvalidData(f"A compressedDepth image has only {len(data)} bytes.")
    _, quantum, offset = DEPTH_HEADER.unpack_from(message.data)
    body = data[DEPTH_HEADER.size :]
    if "rvl" in message.format:
        width, height = RVL_HEADER.unpack_from(message.data, DEPTH_HEADER.size)
        _check_size(width, height)
        values = decode_rvl(body[RVL_HEADER.size :], width * height).reshape(height, width)
    else:
        values = _read_depth_file(body)
    if encoding_of(message) != "32FC1":
        return values
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, quantum / (values.astype(np.float32) - offset), 0.0)


def _read_depth_file(data: np.ndarray) -> np.ndarray:
    values = _read_file(data, cv2.IMREAD_UNCHANGED)
    if values.ndim != 2 or values.dtype == np.uint8:
        raise InvalidData("Depth was compressed as a picture, which loses it. Use the compressedDepth topic.")
    return values
