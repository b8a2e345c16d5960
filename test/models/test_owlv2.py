"""OWLv2 pads its input to a square. The detector must undo that just as transformers does."""

import numpy as np
import pytest
import torch
import transformers as tf
from scipy.special import expit
from tokenizers import pre_tokenizers

from find3d_ros.models.detector import Detector
from find3d_ros.models.runtime import Runtime

SIDE = 64
PROMPTS = ["a handle", "tap"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("owlv2")
    symbols = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokens = [*symbols, *(f"{symbol}</w>" for symbol in symbols), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = tf.CLIPTokenizer({t: i for i, t in enumerate(tokens)}, [], pad_token="!", model_max_length=16)
    processor = tf.Owlv2Processor(tf.Owlv2ImageProcessor(size={"height": SIDE, "width": SIDE}), tokenizer)
    tower = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = tf.Owlv2Config(
        text_config={**tower, "vocab_size": len(tokens), "bos_token_id": 512, "eos_token_id": 513},
        vision_config={**tower, "image_size": SIDE, "patch_size": 16},
        projection_dim=32,
    )
    torch.manual_seed(0)
    model = tf.Owlv2ForObjectDetection(config).eval()
    for parameter in [*model.box_head.parameters(), *model.class_head.parameters()]:
        torch.nn.init.normal_(parameter, std=0.15)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor, Detector(str(folder), Runtime(torch.device("cpu"), torch.float32))


@pytest.mark.parametrize(
    ("height", "width", "tolerance"),
    # Where the image is resampled, the two use different filters.
    [(40, SIDE, 0.002), (SIDE, 24, 0.002), (96, 192, 0.03)],
)
def test_boxes_and_scores_match_transformers(tiny, height, width, tolerance):
    model, processor, detector = tiny
    rows, columns = np.mgrid[:height, :width]
    waves = np.stack(
        [np.sin(9 * rows / height), np.sin(7 * columns / width), np.cos(rows / 9 + columns / 11)], -1
    )
    image = (127 + 127 * waves).astype(np.uint8)
    with torch.inference_mode():
        output = model(**processor(text=[PROMPTS], images=image, return_tensors="pt"))
    (expected,) = processor.post_process_grounded_object_detection(
        output, 0.0, target_sizes=[(height, width)]
    )

    (regions,) = detector.encode([image])
    # transformers puts pixel corners at whole numbers, and does not clip.
    boxes = np.clip(expected["boxes"].numpy(), 0, [width, height] * 2) - 0.5
    np.testing.assert_allclose(regions.boxes, boxes, atol=tolerance * max(height, width))
    scores = expit(regions.logits(detector.embed(PROMPTS))).max(axis=1)
    np.testing.assert_allclose(scores, expected["scores"], atol=tolerance)
