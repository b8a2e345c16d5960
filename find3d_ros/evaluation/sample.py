"""What every functional benchmark provides: recordings, each with tasks and their answers on a laser scan."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from find3d_ros.scene.frame import Frame


def no_vertices() -> np.ndarray:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Query:
    id: str
    text: str
    instances: tuple[np.ndarray, ...] | None
    """Scan vertex indices of each element of the answer. Empty if what the task names is absent; None if
    the answer is withheld."""
    tags: tuple[str, ...] = ()
    affordance: str | None = None
    motion: str | None = None
    """`trans` or `rot`."""
    approach: tuple[float, ...] | None = None
    """Unit vector into the surface that the elements are mounted on."""


@dataclass(frozen=True, eq=False)
class Truth:
    points: np.ndarray
    """(N, 3) vertices of the laser scan, in the frames' world frame, with z up."""
    queries: tuple[Query, ...]
    cropped: np.ndarray = field(default_factory=no_vertices)
    """Indices of vertices that lie outside the scene, and are never predicted."""
    excluded: np.ndarray = field(default_factory=no_vertices)
    """Indices of badly scanned vertices, which the official protocol leaves out."""

    def save(self, path: Path) -> None:
        """As an .npz file, which appears whole or not at all."""
        queries = json.dumps([asdict(query) for query in self.queries], default=np.ndarray.tolist)
        partial = path.with_suffix(".partial.npz")
        np.savez(partial, points=self.points, queries=queries, cropped=self.cropped, excluded=self.excluded)
        partial.replace(path)

    @staticmethod
    def load(path: Path) -> "Truth":
        with np.load(path) as arrays:
            queries = tuple(_query(**fields) for fields in json.loads(str(arrays["queries"])))
            return Truth(arrays["points"], queries, arrays["cropped"], arrays["excluded"])


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    key: str
    """A file name that differs whenever the frames or the truth do."""
    read: Callable[[], tuple[Truth, Iterable[Frame]]]
    """Reads or renders it, which a cache may make unnecessary."""


def _query(
    instances: list[list[int]] | None, tags: list[str], approach: list[float] | None, **rest: str
) -> Query:
    arrays = None if instances is None else tuple(np.array(indices, np.int64) for indices in instances)
    return Query(instances=arrays, tags=tuple(tags), approach=tuple(approach) if approach else None, **rest)
