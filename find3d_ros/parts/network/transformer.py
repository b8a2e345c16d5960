"""Point Transformer V3 (Wu et al., 2024). Attribute names are the released checkpoint's keys."""

from collections import OrderedDict

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from find3d_ros.parts.network.attention import WindowAttention
from find3d_ros.parts.network.convolution import Neighborhood, SparseConv
from find3d_ros.parts.network.layout import ENCODER_BLOCKS, Layout, Level

INPUT_WIDTH = 6
ENCODER_WIDTHS = (32, 64, 128, 256, 512)
DECODER_WIDTHS = (64, 64, 128, 256)
DECODER_BLOCKS = 2


def _batch_norm(width: int) -> nn.BatchNorm1d:
    return nn.BatchNorm1d(width, eps=1e-3, momentum=0.01)


class Stem(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = SparseConv(INPUT_WIDTH, width, 5, bias=False)
        self.norm = _batch_norm(width)

    def forward(self, x: Tensor, neighbors: Neighborhood) -> Tensor:
        return F.gelu(self.norm(self.conv(x, neighbors)))


class Block(nn.Module):
    def __init__(self, width: int, index: int, drop_rate: float) -> None:
        super().__init__()
        self.index, self.drop_rate = index, drop_rate
        self.cpe = nn.ModuleList([SparseConv(width, width, 3), nn.Linear(width, width), nn.LayerNorm(width)])
        self.norm1 = nn.Sequential(nn.LayerNorm(width))
        self.attn = WindowAttention(width)
        self.norm2 = nn.Sequential(nn.LayerNorm(width))
        layers = OrderedDict(fc1=nn.Linear(width, 4 * width), act=nn.GELU(), fc2=nn.Linear(4 * width, width))
        self.mlp = nn.Sequential(nn.Sequential(layers))

    def forward(self, x: Tensor, level: Level, convolved: Tensor | None = None) -> Tensor:
        """The position encoding reads `convolved` where that is given, else `x`."""
        conv, linear, norm = self.cpe
        x = x.float() + norm(linear(conv(x if convolved is None else convolved, level.neighbors)))
        x = x + self._drop(self.attn(self.norm1(x), level.windows, level.orderings[self.index]))
        return x + self._drop(self.mlp(self.norm2(x)))

    def _drop(self, branch: Tensor) -> Tensor:
        """Stochastic depth, drawn for each cell."""
        return branch * F.dropout(torch.ones_like(branch[:, :1]), self.drop_rate) if self.training else branch


class Down(nn.Module):
    def __init__(self, fine: int, coarse: int) -> None:
        super().__init__()
        self.proj = nn.Linear(fine, coarse)
        self.norm = nn.Sequential(_batch_norm(coarse), nn.GELU())

    def forward(self, x: Tensor, fine: Level) -> Tensor:
        return self.norm(F.embedding(fine.children, self.proj(x)).float().amax(1))


class Up(nn.Module):
    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.proj = nn.Sequential(nn.Linear(coarse, width), _batch_norm(width), nn.GELU())
        self.proj_skip = nn.Sequential(nn.Linear(skip, width), _batch_norm(width), nn.GELU())

    def forward(self, x: Tensor, skip: Tensor, fine: Level) -> tuple[Tensor, Tensor]:
        """The sum of both branches, and the skip branch alone."""
        skip = self.proj_skip(skip)
        return skip.float() + self.proj(x).index_select(0, fine.parent), skip


class PointTransformer(nn.Module):
    def __init__(self, drop_path: float, max_width: int) -> None:
        super().__init__()
        encoder, decoder = ([min(w, max_width) for w in each] for each in (ENCODER_WIDTHS, DECODER_WIDTHS))
        self.embedding = nn.ModuleDict({"stem": Stem(encoder[0])})
        self.enc, self.dec = nn.ModuleDict(), nn.ModuleDict()

        rates = iter(_ramp(drop_path, sum(ENCODER_BLOCKS)))
        for level, (width, blocks) in enumerate(zip(encoder, ENCODER_BLOCKS, strict=True)):
            stage = nn.ModuleDict({"down": Down(encoder[level - 1], width)} if level else {})
            stage.update({f"block{j}": Block(width, j, next(rates)) for j in range(blocks)})
            self.enc[f"enc{level}"] = stage

        rates = reversed(_ramp(drop_path, DECODER_BLOCKS * len(decoder)))
        coarse = encoder[-1]
        for level, width in reversed(list(enumerate(decoder))):
            stage = nn.ModuleDict({"up": Up(coarse, encoder[level], width)})
            stage.update({f"block{j}": Block(width, j, next(rates)) for j in range(DECODER_BLOCKS)})
            self.dec[f"dec{level}"], coarse = stage, width

    def forward(self, features: Tensor, layout: Layout) -> Tensor:
        """(V, 6) inputs to (V, 64), both in the caller's row order."""
        x = self.embedding["stem"](features.index_select(0, layout.rows.sort), layout.stem)
        skips = []
        for index, (stage, level) in enumerate(zip(self.enc.values(), layout.levels, strict=True)):
            for layer in stage.children():
                x = layer(x, layout.levels[index - 1] if isinstance(layer, Down) else level)
            skips.append(x)

        for stage, level, skip in zip(self.dec.values(), layout.levels[-2::-1], skips[-2::-1], strict=True):
            up, first, *others = stage.children()
            x, skip = up(x, skip, level)
            # PTv3 convolves the skip branch alone here. It is a slip, but the weights were trained with it.
            x = first(x, level, convolved=skip)
            for block in others:
                x = block(x, level)
        return x.index_select(0, layout.rows.restore)


def _ramp(top: float, count: int) -> list[float]:
    return [top * index / (count - 1) for index in range(count)]
