"""How many siblings lie to each side of one, in its line, where any of them may not be there."""

import numba
import numpy as np

MISSED_IN_GAP = 0.7
"""The chance that a gap as wide as a sibling hides one."""
Line = list[tuple[float, float, int]]
"""The distinct places to one side, nearest first: distance, chance that one is there, and which."""


@numba.njit(cache=True, nogil=True)
def tally_lines(
    toward: np.ndarray,
    chances: np.ndarray,
    tolerances: np.ndarray,
    spans: np.ndarray,
    ends: np.ndarray,
    rank: int,
    in_lines: bool,
) -> np.ndarray:
    """(3, N): that each has the rank (0 for the middle), that its line has another, and one after it.

    Args:
        toward: (N, N) how much nearer to where the count starts the second is.
        chances: (N, N) that the second is there, and in the line of the first.
        tolerances: (N,) within which two are at one place.
        spans: (N,) the length that each takes up.
        ends: (N, 2) the chance of one more that is unseen, before and after each.
    """
    results = np.zeros((3, len(spans)))
    for own in range(len(spans)):
        ahead = _line(toward[own], chances[own], tolerances[own])
        behind = _line(-toward[own], chances[own], tolerances[own])
        alone, least, gaps = 1.0, np.inf, 0
        for line in (ahead, behind):
            last = 0.0
            for at, chance, _ in line:
                alone *= 1 - chance
                if chance > 0.5:
                    least, gaps, last = min(least, at - last), gaps + 1, at
        pitch = max(least, spans[own]) if in_lines or gaps > 1 else np.inf
        before, after = (
            _counts(ahead, own, pitch, spans, ends[:, 0]),
            _counts(behind, own, pitch, spans, ends[:, 1]),
        )
        if rank:
            results[0, own] = before[rank - 1] if rank <= len(before) else 0
        else:  # Of an even number, the two in the middle are each half meant.
            for one in range(1, len(before)):
                for other in range(max(one - 1, 1), min(one + 2, len(after))):
                    results[0, own] += before[one] * after[other] * (1 if one == other else 0.5)
        results[1, own], results[2, own] = 1 - alone, 1 - after[0]
    return results


@numba.njit(cache=True, nogil=True)
def _line(distances: np.ndarray, chances: np.ndarray, tolerance: float) -> Line:
    places = [(0.0, 0.0, 0)][:0]
    rows = np.flatnonzero((chances > 0.02) & (distances > tolerance))
    for row in rows[np.argsort(distances[rows], kind="mergesort")]:
        if not places or distances[row] - places[-1][0] >= 1.3 * tolerance:
            places.append((distances[row], chances[row], row))
        elif chances[row] > places[-1][1]:
            places[-1] = distances[row], chances[row], row
    return places


@numba.njit(cache=True, nogil=True)
def _counts(line: Line, own: int, pitch: float, lengths: np.ndarray, beyond: np.ndarray) -> np.ndarray:
    """How many lie to one side, with those that gaps and the end hide: a Poisson binomial distribution.

    Where a sibling is expected, the likeliest of the faint ones there is likely to be it.
    """
    counts, faint, last, last_at = np.zeros(2 * len(line) + 2), 0.0, own, 0.0
    counts[0] = 1
    for at, chance, row in line:
        if chance <= 0.5:
            _add(counts, min(faint, chance))
            faint = max(faint, chance)
            continue
        usual = max(pitch, (lengths[last] + lengths[row]) / 2)
        hidden = MISSED_IN_GAP * min(max(((at - last_at) / usual - 1.5) / 0.4, 0), 1)
        _add(counts, chance)
        _add(counts, 1 - (1 - faint) * (1 - hidden))
        faint, last, last_at = 0.0, row, at
    _add(counts, 1 - (1 - faint) * (1 - beyond[last]))
    return counts


@numba.njit(cache=True, nogil=True)
def _add(counts: np.ndarray, chance: float) -> None:
    for count in range(len(counts) - 1, 0, -1):
        counts[count] += chance * (counts[count - 1] - counts[count])
    counts[0] *= 1 - chance


def compile_now() -> None:
    """The first call after an install takes seconds."""
    tally_lines(np.zeros((1, 1)), np.zeros((1, 1)), np.zeros(1), np.zeros(1), np.zeros((1, 2)), 1, True)
