"""Faster inference on x86.

torch rearranges a weight matrix for every product, and on AMD its float32 products run at half speed.
oneDNN, which ships inside torch, does neither. These are the operators that `torch.compile` would choose,
without its need for a compiler on the robot.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface
from transformers.activations import QuickGELUActivation

from find3d_ros.models.int8 import Int8Linear, suits
from find3d_ros.models.runtime import Runtime, has_onednn

ATTENTION = "find3d_by_heads"
TYPICAL_ROWS = 512
CACHE_BYTES = 2**21
QUICK_GELU = 1.702


class PackedLinear(nn.Module):
    """An `nn.Linear` for inference, whose weight is laid out once."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_ROWS)
        self.bias = None if layer.bias is None else layer.bias.detach().clone()

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(self.weight.dtype)
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")


def pack(*modules: nn.Module, dtype: torch.dtype | None = None, int8: bool = False) -> None:
    """Replace the linear layers inside modules that are on their final device, in `dtype` if one is given."""
    # Neither list holds a linear layer, so that each is freed as soon as it is replaced.
    parents = [parent for module in modules for parent in module.modules() if type(parent) is not nn.Linear]
    for parent in parents:
        for name in [name for name, _ in parent.named_children()]:
            layer = getattr(parent, name)
            if type(layer) is nn.Linear and has_onednn(layer.weight.device):
                is_int8 = int8 and suits(layer)
                setattr(parent, name, Int8Linear(layer) if is_int8 else PackedLinear(layer.to(dtype=dtype)))


def release_checkpoint(model: nn.Module) -> None:
    """Copy the weights that are views of their file. One view keeps all that was read of it resident."""
    for parameter in model.parameters():
        if parameter.device.type == "cpu":
            parameter.data = parameter.data.clone()


def tune_image_tower(tower: Any, runtime: Runtime) -> None:
    """Bring a vision transformer of `transformers` to the runtime's precision, in its fastest form."""
    is_slow = runtime.dtype == torch.bfloat16 and not torch.cpu._is_amx_tile_supported()  # Torch's attention.
    if is_slow and has_onednn(runtime.device):
        AttentionInterface.register(ATTENTION, _attend)
        tower.config._attn_implementation = ATTENTION
    for module in list(tower.modules()) if runtime.int8 else ():
        if isinstance(getattr(module, "activation_fn", None), QuickGELUActivation):
            _fold_quick_gelu(module)
    pack(tower, dtype=runtime.dtype, int8=runtime.int8)
    tower.to(runtime.dtype)


@torch.no_grad()
def _fold_quick_gelu(mlp: Any) -> None:
    """x·σ(kx) is SiLU(kx) / k. With k in the weights, three passes over the widest tensor become one."""
    for parameter, power in ((mlp.fc1.weight, 1), (mlp.fc1.bias, 1), (mlp.fc2.weight, -1)):
        parameter.data = parameter * QUICK_GELU**power
    mlp.activation_fn = nn.SiLU(inplace=True)


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, scaling: float, **__: Any
) -> tuple[Tensor, None]:
    """Unmasked attention on (batch, heads, tokens, width), for as many heads at a time as fit the cache."""
    heads = max(1, CACHE_BYTES // (query.shape[2] * key.shape[2] * query.itemsize))
    groups = zip((query * scaling).split(heads, 1), key.split(heads, 1), value.split(heads, 1), strict=True)
    return torch.cat([((q @ k.mT).softmax(-1) @ v).transpose(1, 2) for q, k, v in groups], dim=2), None
