from copy import deepcopy

import pytest
import torch
from transformers import OwlViTVisionConfig, OwlViTVisionModel, SiglipVisionConfig, SiglipVisionModel
from transformers.models.owlvit.modeling_owlvit import OwlViTMLP

from find3d_ros.models import cpu
from find3d_ros.models.int8 import Int8Linear
from find3d_ros.models.runtime import Runtime

pytestmark = pytest.mark.skipif(not cpu.has_onednn(torch.device("cpu")), reason="needs an x86 CPU")


@pytest.mark.parametrize("batch", [1, 3])
@torch.inference_mode()
def test_a_tuned_tower_gives_what_the_stock_one_does(batch):
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 3}
    stock = SiglipVisionModel(SiglipVisionConfig(**sizes, image_size=64)).eval()
    tuned, pixels = deepcopy(stock), torch.randn(batch, 3, 64, 64)
    cpu.tune_image_tower(tuned, Runtime(torch.device("cpu"), torch.float32))
    assert any(isinstance(module, cpu.PackedLinear) for module in tuned.modules())
    torch.testing.assert_close(tuned(pixels).pooler_output, stock(pixels).pooler_output, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("tokens", [7, 500])
def test_attention_by_heads_is_attention(tokens):
    query, key, value = torch.randn(3, 2, 5, tokens, 8, generator=torch.Generator().manual_seed(0))
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, scale=0.3)
    found, _ = cpu._attend(None, query, key, value, None, scaling=0.3, dropout=0.0)
    torch.testing.assert_close(found, expected.transpose(1, 2))


def error(found, expected):
    return float((found - expected).norm() / expected.norm())


@pytest.mark.parametrize("width", [192, 384, 3072])
@torch.inference_mode()
def test_int8_keeps_the_small_channels_beside_a_huge_one(width):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(width, 256), torch.randn(2, 50, width)
    x[..., 7] *= 100
    layer.weight[:, 7] /= 100
    step = x.abs().amax(-1, keepdim=True) / 127
    assert error(Int8Linear(layer)(x), layer(x)) < min(
        0.03, error(layer((x / step).round() * step), layer(x)) / 3
    )


@torch.inference_mode()
def test_int8_does_not_overflow_where_every_level_is_the_largest():
    layer = torch.nn.Linear(256, 256, bias=False)
    layer.weight[:] = torch.eye(256)  # The rotation spreads each 1 evenly.
    torch.testing.assert_close(Int8Linear(layer)(torch.eye(256)), torch.eye(256), atol=1e-4, rtol=0)


@torch.inference_mode()
def test_in_int8_a_token_does_not_depend_on_the_others_and_zero_gives_the_bias():
    torch.manual_seed(0)
    layer = torch.nn.Linear(256, 256)
    x, rounded = torch.randn(4, 256) * torch.tensor([[0], [1e-6], [1], [1e6]]), Int8Linear(layer)
    torch.testing.assert_close(rounded(x), torch.cat([rounded(row[None]) for row in x]))
    torch.testing.assert_close(rounded(x)[0], layer.bias)


@torch.inference_mode()
def test_an_int8_tower_is_near_the_stock_one():
    torch.manual_seed(0)
    sizes = {"hidden_size": 192, "intermediate_size": 384, "num_hidden_layers": 2, "num_attention_heads": 3}
    stock = OwlViTVisionModel(OwlViTVisionConfig(**sizes, image_size=96)).eval()
    tuned, pixels = deepcopy(stock), torch.randn(1, 3, 96, 96)
    cpu.tune_image_tower(tuned, Runtime(torch.device("cpu"), torch.float32, int8=True))
    assert sum(isinstance(module, Int8Linear) for module in tuned.modules()) == 12
    assert error(tuned(pixels)[0], stock(pixels)[0]) < 0.03


def test_int8_is_for_cpus_without_bfloat16_and_can_be_declined(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    for capability, allowed, expected in (
        ("AVX512", True, "bfloat16"),
        ("AVX2", True, "int8"),
        ("AVX2", False, "float32"),
        ("SVE256", True, "float32"),
    ):
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda name=capability: name)
        assert str(Runtime.choose("cpu", allowed)) == f"cpu in {expected}"


@torch.inference_mode()
def test_folding_the_activation_changes_nothing():
    torch.manual_seed(0)
    mlp, x = OwlViTMLP(OwlViTVisionConfig(hidden_size=24, intermediate_size=48)), 3 * torch.randn(5, 24)
    expected = mlp(x)
    cpu._fold_quick_gelu(mlp)
    torch.testing.assert_close(mlp(x), expected)
