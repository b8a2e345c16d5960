"""Both SAM 1 adapters, on tiny random models, against each library's own pre- and post-processing."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as tf
from segment_anything import SamPredictor, modeling

from find3d_ros.errors import ModelError
from find3d_ros.models import segment_anything
from find3d_ros.models.runtime import Runtime
from find3d_ros.models.segmenter import load_segmenter

RUNTIME = Runtime(torch.device("cpu"), torch.float32)
SIDE = 128
PROMPTS = [
    {"boxes": np.array([[10.0, 8, 60, 40], [70, 20, 120, 70]])},
    {"points": np.array([[30.0, 20], [100, 60], [5, 70]])},
]


@pytest.fixture
def image():
    """Its longer side is the models' own, so that resampling filters play no part."""
    return np.random.default_rng(0).integers(0, 256, (10, 16, 3), np.uint8).repeat(8, 0).repeat(8, 1)


def scramble(model):
    """The default initialisation gives blank masks."""
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.zeros_(parameter)
        elif parameter.dim() > 1:
            torch.nn.init.normal_(parameter, std=0.2)


def tiny_sam():
    return modeling.Sam(
        modeling.ImageEncoderViT(SIDE, embed_dim=16, depth=1, num_heads=2, out_chans=32),
        modeling.PromptEncoder(32, (SIDE // 16,) * 2, (SIDE, SIDE), mask_in_chans=4),
        modeling.MaskDecoder(transformer_dim=32, transformer=modeling.TwoWayTransformer(1, 32, 2, 32)),
    ).eval()


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    monkeypatch.setitem(segment_anything.BUILDERS, 16, tiny_sam)
    torch.manual_seed(0)
    model = tiny_sam()
    scramble(model.mask_decoder)
    torch.save(model.state_dict(), tmp_path / "any-name.pth")
    return model, str(tmp_path / "any-name.pth")


def assert_same(found, masks, quality):
    assert 0.02 < np.mean(masks) < 0.98, "blank masks would prove nothing"
    assert np.mean(found.masks == masks) > 0.99
    np.testing.assert_allclose(found.quality, quality, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("zoom", [1, 3])
@pytest.mark.parametrize("prompts", PROMPTS)
def test_checkpoints_match_the_packages_predictor(checkpoint, image, prompts, zoom):
    model, path = checkpoint
    image = image.repeat(zoom, 0).repeat(zoom, 1)
    ((kind, pixels),) = prompts.items()
    segmenter = load_segmenter(path, RUNTIME)
    found = segmenter.masks(segmenter.encode(image), **{kind: (pixels + 0.5) * zoom - 0.5})

    predictor = SamPredictor(model)
    predictor.set_image(image)
    if kind == "boxes":
        results = [predictor.predict(box=box * zoom, multimask_output=False) for box in pixels]
    else:
        results = [predictor.predict(point[None] * zoom, np.ones(1)) for point in pixels]
    assert_same(found, [m[q.argmax()] for m, q, _ in results], [q.max() for _, q, _ in results])


def test_half_precision_and_no_prompts(checkpoint, image):
    segmenter = load_segmenter(checkpoint[1], Runtime(torch.device("cpu"), torch.bfloat16))
    encoded = segmenter.encode(image)
    assert segmenter.masks(encoded, **PROMPTS[0]).masks.shape == (2, 80, 128)
    assert segmenter.masks(encoded, boxes=np.zeros((0, 4))).masks.shape == (0, 80, 128)


@pytest.mark.parametrize(
    "content", [{"model": {}}, [], Path("an object that only pickle can load"), b"", b"junk"]
)
def test_other_files_are_refused(tmp_path, content):
    path = tmp_path / "sam.pth"
    path.write_bytes(content) if isinstance(content, bytes) else torch.save(content, path)
    with pytest.raises(ModelError, match="plain weights"):
        load_segmenter(str(path), RUNTIME)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"gone\.pth.*Check the path"):
        load_segmenter(str(tmp_path / "gone.pth"), RUNTIME)


@pytest.mark.parametrize("prompts", PROMPTS)
def test_sam_1_through_transformers_matches_its_processor(tmp_path, image, prompts):
    vision = {"hidden_size": 16, "output_channels": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = tf.SamConfig(
        vision_config={**vision, "image_size": SIDE, "mlp_dim": 16, "num_pos_feats": 16, "window_size": 4},
        prompt_encoder_config={"hidden_size": 32, "image_size": SIDE},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 32, "num_attention_heads": 2},
    )
    torch.manual_seed(0)
    model = tf.SamModel(config).eval()
    scramble(model)
    model.save_pretrained(tmp_path)
    segmenter = load_segmenter(str(tmp_path), RUNTIME)
    found = segmenter.masks(segmenter.encode(image), **prompts)

    square = {"height": SIDE, "width": SIDE}
    processor = tf.SamProcessor(tf.SamImageProcessor(size={"longest_edge": SIDE}, pad_size=square))
    ((kind, pixels),) = prompts.items()
    nested = pixels if kind == "boxes" else pixels[:, None]
    inputs = processor(image, **{f"input_{kind}": [nested.tolist()]}, return_tensors="pt")
    with torch.inference_mode():
        output = model(**inputs, multimask_output=kind == "points")
    (masks,) = processor.post_process_masks(
        output.pred_masks, inputs.original_sizes, inputs.reshaped_input_sizes
    )
    quality, best = output.iou_scores[0].max(dim=-1)
    assert_same(found, masks[range(len(best)), best].numpy(), quality)
