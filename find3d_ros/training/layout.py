"""A layout for training on a GPU: the results of the one for queries, with a faster backward pass."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from find3d_ros.parts.network.convolution import Neighborhood, Table
from find3d_ros.parts.network.layout import Layout, Level, Ordering, Windows


def for_training(layout: Layout) -> Layout:
    levels = [replace(_batched(level), neighbors=_mirrored(level.neighbors)) for level in layout.levels]
    return replace(layout, stem=_mirrored(layout.stem), levels=levels)


class MirroredTable(Table):
    """Autograd would keep every tap, and scatter most of the gradient into the one row for empty cells."""

    def convolve(self, x: Tensor, weight: Tensor) -> Tensor:
        if torch.is_autocast_enabled(x.device.type):
            dtype = torch.get_autocast_dtype(x.device.type)
            x, weight = x.to(dtype), weight.to(dtype)
        return _Convolution.apply(x, weight, self.rows)


class _Convolution(torch.autograd.Function):
    """Cells are each other's neighbours under opposite taps, so the backward pass gathers too."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight, rows)
        return F.linear(_taps(x, rows), weight.flatten(1))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor, None]:  # type: ignore[override]
        x, weight, rows = ctx.saved_tensors
        mirrored = weight.flip(1).permute(2, 1, 0).flatten(1)
        grad_x = F.linear(_taps(grad, rows), mirrored) if ctx.needs_input_grad[0] else None
        return grad_x, (grad.T @ _taps(x, rows)).view_as(weight), None


def _taps(x: Tensor, rows: Tensor) -> Tensor:
    return F.embedding(rows, F.pad(x, (0, 0, 0, 1))).flatten(1)


def _mirrored(neighbors: Neighborhood) -> Neighborhood:
    return MirroredTable(neighbors.rows) if isinstance(neighbors, Table) else neighbors


def _batched(level: Level) -> Level:
    """All windows in one attention call, not one or two for each cloud. Short ones are padded and masked."""
    spans = [(each.keys.start, each.keys.stop, each.number) for each in level.windows]
    starts = np.concatenate([np.linspace(*span, endpoint=False, dtype=int) for span in spans])[:, None]
    sizes = np.array([(stop - start) // number for start, stop, number in spans for _ in range(number)])[
        :, None
    ]
    offsets = np.arange(sizes.max())
    rows, real = (starts + offsets % sizes).ravel(), offsets < sizes
    # Leftover cells borrow cells from the window before theirs, whose results come from there.
    _, places = np.unique(rows, return_index=True)

    def tensor(array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=level.parent.device)

    padded = Ordering(tensor(rows), tensor(places))
    orderings: list[Ordering | None] = [
        Ordering(each.sort[padded.sort], padded.restore[each.restore]) if each else padded
        for each in level.orderings
    ]
    mask = None if real.all() else tensor(real[:, None, None])
    return replace(level, windows=[Windows(slice(None), slice(None), len(sizes), mask)], orderings=orderings)
