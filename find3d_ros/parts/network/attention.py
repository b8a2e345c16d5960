"""Self-attention within windows of a space-filling curve."""

import importlib.util
from collections.abc import Callable
from functools import cache, partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from find3d_ros.parts.network.layout import Ordering, Windows

HEAD_WIDTH = 16

Kernel = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Queries, keys and values, each (windows, cells, heads, width), to a result shaped like the queries."""


class WindowAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)

    def forward(self, x: Tensor, windows: list[Windows], ordering: Ordering | None) -> Tensor:
        if ordering:
            x = x.index_select(0, ordering.sort)
        q, k, v = self.qkv(x).unflatten(1, (3, -1, HEAD_WIDTH)).unbind(1)
        attend = kernel_for(q.device, q.dtype)
        results = []
        for queries, keys, number, mask in windows:
            kernel: Kernel = attend if mask is None else partial(_sdpa, mask=mask)
            stacked = (rows.unflatten(0, (number, -1)) for rows in (q[queries], k[keys], v[keys]))
            results.append(kernel(*stacked).reshape(-1, x.shape[1]))
        x = self.proj(torch.cat(results))
        return x.index_select(0, ordering.restore) if ordering else x


@cache
def kernel_for(device: torch.device, dtype: torch.dtype) -> Kernel:
    """flash-attn where it is installed and can run (half precision, Ampere or later), else torch's SDPA."""
    usable = (
        device.type == "cuda" and dtype != torch.float32 and torch.cuda.get_device_capability(device)[0] >= 8
    )
    if usable and importlib.util.find_spec("flash_attn"):
        from flash_attn import flash_attn_func

        return flash_attn_func
    return _sdpa


def _sdpa(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None) -> Tensor:
    q, k, v = (each.transpose(1, 2) for each in (q, k, v))
    return F.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2)
