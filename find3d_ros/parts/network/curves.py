"""Space-filling curves, which put nearby cells into the same attention window."""

import numpy as np

CURVES = ("z", "z-trans", "hilbert", "hilbert-trans")
MAX_DEPTH = 16


def encode(cells: np.ndarray, depth: int, curve: int) -> np.ndarray:
    """(V,) int64 positions of (V, 3) cells along `CURVES[curve]`, in a cube of `depth` bits per axis."""
    x, y, z = cells.astype(np.int64).T
    if CURVES[curve].endswith("trans"):
        x, y = y, x
    return _interleave(x, y, z) if CURVES[curve].startswith("z") else _hilbert([x, y, z], depth)


def _interleave(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    return _spread(x) << 2 | _spread(y) << 1 | _spread(z)


def _spread(values: np.ndarray) -> np.ndarray:
    """Move bit b of 16-bit values to bit 3b."""
    for shift, mask in ((16, 0xFF0000FF), (8, 0xF00F00F00F), (4, 0xC30C30C30C3), (2, 0x249249249249)):
        values = (values | values << shift) & mask
    return values


def _hilbert(axes: list[np.ndarray], depth: int) -> np.ndarray:
    """Skilling, "Programming the Hilbert curve" (2004)."""
    for bit in range(depth - 1, 0, -1):
        lower = (1 << bit) - 1
        for axis in range(3):
            is_set = axes[axis] >> bit & 1
            exchanged = (axes[0] ^ axes[axis]) & lower * (1 - is_set)
            axes[axis] = axes[axis] ^ exchanged
            axes[0] = axes[0] ^ exchanged ^ lower * is_set
    code = _interleave(*axes)
    for shift in (1, 2, 4, 8, 16, 32):  # Gray decoding is a running XOR from the top bit down.
        code ^= code >> shift
    return code
