"""Training batches. Every random draw follows from the seed and the step, so a run resumes exactly."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from find3d_ros.parts.network.layout import UNSHUFFLED, Layout, Orders, plan, shuffled_orders
from find3d_ros.parts.network.model import TEXT_WIDTH
from find3d_ros.training.augment import augment
from find3d_ros.training.dataset import Example
from find3d_ros.training.layout import for_training
from find3d_ros.training.settings import TrainConfig

_SHUFFLE, _STEP, _OBJECT = range(3)
"""Separate streams of random numbers."""


class Prepared(NamedTuple):
    """One object's (V, 3) cells, (V, 6) features, (M, V) masks and (M, 768) texts."""

    cells: np.ndarray
    features: np.ndarray
    masks: np.ndarray
    texts: np.ndarray


@dataclass(frozen=True, eq=False)
class Batch:
    """One rank's share of a step: B objects, each padded to V cells and M masks."""

    layout: Layout
    features: Tensor
    """(cells, 6), object after object, without padding."""
    rows: Tensor
    """(B, V) rows of `features`."""
    masks: Tensor
    """(B, M, V) bool; False for padding."""
    texts: Tensor
    """(B, M, 768); zero for padding."""

    @classmethod
    def of(cls, objects: Sequence[Prepared], device: torch.device, orders: Orders = UNSHUFFLED) -> "Batch":
        count, (names, cells) = len(objects), np.max([each.masks.shape for each in objects], axis=0).tolist()
        masks, texts = np.zeros((count, names, cells), bool), np.zeros((count, names, TEXT_WIDTH), np.float32)
        for index, each in enumerate(objects):
            masks[index, : len(each.masks), : len(each.cells)] = each.masks
            texts[index, : len(each.masks)] = each.texts
        sizes = np.array([[len(each.cells)] for each in objects])
        rows = sizes.cumsum(axis=0) - sizes + np.arange(cells) % sizes
        arrays = (np.vstack([each.features for each in objects]), rows, masks, texts)
        layout = for_training(plan([each.cells for each in objects], device, orders))
        return cls(layout, *(torch.as_tensor(array, device=device) for array in arrays))


@dataclass(frozen=True)
class Batches:
    """A step holds the same objects, augmented alike, however many ranks share it."""

    paths: Sequence[Path]
    config: TrainConfig
    device: torch.device
    rank: int = 0
    ranks: int = 1

    @property
    def size(self) -> int:
        return min(self.config.batch_size, len(self.paths))

    @property
    def per_epoch(self) -> int:
        """The last, partial batch is dropped."""
        return len(self.paths) // self.size

    def at(self, step: int) -> Batch:
        epoch, index = divmod(step, self.per_epoch)
        order = self._rng(_SHUFFLE, epoch).permutation(len(self.paths))
        rng = self._rng(_STEP, step)
        wording = int(rng.random() < self.config.context_share)
        objects = []
        for row in order[index * self.size : (index + 1) * self.size][self.rank :: self.ranks]:
            example = Example.read(self.paths[row])
            cells, features, kept = augment(example.shape, self._rng(_OBJECT, epoch, row))
            objects.append(Prepared(cells, features, example.masks[:, kept], example.texts[wording]))
        return Batch.of(objects, self.device, shuffled_orders(rng))

    def _rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng([self.config.seed, *key])


def prefetched(make: Callable[[int], Batch], steps: range, threads: int) -> Iterator[Batch]:
    """Threads do for this: the work is NumPy's, and a layout is built straight on the device."""
    with ThreadPoolExecutor(threads) as pool:
        pending = deque(pool.submit(make, step) for step in steps[:threads])
        for step in steps[threads:]:
            pending.append(pool.submit(make, step))
            yield pending.popleft().result()
        yield from (future.result() for future in pending)
