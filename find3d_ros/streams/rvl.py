"""RVL, the run-length and variable-length depth codec (Wilson, 2017), as compressedDepth packs it."""

import numba
import numpy as np

from find3d_ros.errors import InvalidData


def decode_rvl(data: np.ndarray, count: int) -> np.ndarray:
    """`count` uint16 values from an array of bytes."""
    # The stream is little-endian 32-bit words, each read from its top nibble down.
    octets = data[: len(data) // 4 * 4].reshape(-1, 4)[:, ::-1].ravel()
    nibbles = np.stack([octets >> 4, octets & 15], axis=1).ravel()
    values = np.zeros(count, np.uint16)
    if not _expand_runs(_read_numbers(nibbles), values):
        raise InvalidData("An RVL depth image is damaged or cut short.")
    return values


@numba.njit(cache=True, nogil=True)
def _read_numbers(nibbles: np.ndarray) -> np.ndarray:
    """Each nibble holds three bits of a number, low bits first, under a flag that says more follow."""
    numbers = np.empty(len(nibbles), np.int64)
    count = number = shift = 0
    for nibble in nibbles:
        number |= (nibble & 7) << shift
        shift += 3
        if nibble < 8:
            numbers[count] = number
            count += 1
            number = shift = 0
        elif shift > 32:
            break
    return numbers[:count]


@numba.njit(cache=True, nogil=True)
def _expand_runs(numbers: np.ndarray, values: np.ndarray) -> bool:
    """Each run is a count of zeros, a count of readings, and the readings as zigzag differences."""
    read = written = value = 0
    while written < len(values):
        if read + 2 > len(numbers):
            return False
        written += numbers[read]
        readings = numbers[read + 1]
        read += 2
        if read + readings > len(numbers) or written + readings > len(values):
            return False
        for zigzag in numbers[read : read + readings]:
            value += (zigzag >> 1) ^ -(zigzag & 1)
            values[written] = value & 0xFFFF
            written += 1
        read += readings
    return True
