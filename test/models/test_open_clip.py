import json
import sys

import numpy as np
import open_clip
import pytest
import torch
from safetensors.torch import save_file

from find3d_ros.errors import ModelError
from find3d_ros.models.embedder import load_embedder
from find3d_ros.models.runtime import Runtime

RUNTIME = Runtime(torch.device("cpu"), torch.float32)
TINY = {
    "embed_dim": 8,
    "vision_cfg": {"image_size": 32, "patch_size": 8, "width": 16, "head_width": 8, "layers": 1},
    "text_cfg": {"context_length": 12, "vocab_size": 49408, "width": 16, "heads": 2, "layers": 1},
}
IMAGE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    (folder / "Tiny.json").write_text(json.dumps(TINY))
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY}))
    open_clip.add_model_config(folder / "Tiny.json")
    torch.manual_seed(0)
    model = open_clip.create_model("Tiny").eval()
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    return model, folder


@pytest.mark.parametrize("name", ["open_clip:Tiny/{}/open_clip_model.safetensors", "open_clip:local-dir:{}"])
def test_logits_match_the_models_own(tiny, name):
    model, folder = tiny
    embedder = load_embedder(name.format(folder), RUNTIME)
    prompts = ["a tap", "a drawer", "a tap"]
    pixels = (IMAGE / 255 - open_clip.OPENAI_DATASET_MEAN) / open_clip.OPENAI_DATASET_STD
    with torch.inference_mode():
        expected, _ = model.get_logits(
            torch.tensor(pixels).float().permute(2, 0, 1)[None], open_clip.tokenize(prompts, 12)
        )
    logits = embedder.scale * embedder.images([IMAGE]) @ embedder.texts(prompts).T
    np.testing.assert_allclose(logits, expected, atol=1e-4)


def test_the_ends_of_a_long_crop_count(tiny):
    embedder = load_embedder(f"open_clip:local-dir:{tiny[1]}", Runtime(torch.device("cpu"), torch.bfloat16))
    plain = np.zeros((32, 160, 3), np.uint8)
    marked = plain.copy()
    marked[:, :32] = 255
    vectors = np.vstack([embedder.images([plain, marked]), embedder.texts(["a handle"])])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert not np.allclose(vectors[0], vectors[1])


@pytest.mark.parametrize(
    "name", ["open_clip:Tiny", "open_clip:Tiny/no_such_tag", "open_clip:NoSuchModel/tag"]
)
def test_a_name_without_weights_is_refused(tiny, name):
    with pytest.raises(ModelError, match="laion2b_s34b_b79k"):
        load_embedder(name, RUNTIME)


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "open_clip", None)
    monkeypatch.delitem(sys.modules, "find3d_ros.models.open_clip", raising=False)
    with pytest.raises(ModelError, match=r"\.\[open-clip\]"):
        load_embedder("open_clip:Tiny/tag", RUNTIME)
