import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch

from find3d_ros.parts import Find3D

GOLDEN = Path(__file__).parents[1] / "data" / "find3d-golden"


def synthetic_tensor(key, shape, seed):
    """The recipe in the golden set's README."""
    uniform = np.random.default_rng([seed, zlib.crc32(key.encode())]).random(shape) * 2 - 1
    if key.endswith("num_batches_tracked"):
        return np.zeros(shape, np.int64)
    if len(shape) > 1:
        gain = 2 if "attn.qkv" in key else 0.5 if "attn.proj" in key else 1
        return np.asarray(uniform * np.sqrt(3 / np.prod(shape[1:])) * gain, np.float32)
    base = {"weight": 1.0, "running_var": 2.0, "ln_logit_scale": 2.5}.get(key.split(".")[-1], 0.0)
    return np.asarray(0.1 * uniform + base, np.float32)


@pytest.fixture(scope="session")
def golden_folder():
    return GOLDEN


@pytest.fixture(scope="session")
def golden_weights():
    manifest = json.loads((GOLDEN / "manifest.json").read_text())
    return {
        key: torch.from_numpy(synthetic_tensor(key, entry["shape"], manifest["weight_seed"]))
        for key, entry in manifest["tensors"].items()
    }


@pytest.fixture(scope="session")
def network(golden_weights):
    model = Find3D().eval().requires_grad_(False)
    model.load_state_dict(golden_weights, strict=True)
    return model


@pytest.fixture(scope="session")
def chair():
    return dict(np.load(GOLDEN / "chair.npz"))


@pytest.fixture(scope="session")
def mallet():
    return dict(np.load(GOLDEN / "mallet.npz"))


@pytest.fixture(params=["mallet", "chair"])
def golden(request):
    return request.getfixturevalue(request.param)
