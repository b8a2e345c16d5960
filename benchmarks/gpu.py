"""Check CUDA against the CPU, and time each stage of the `small` profile. Needs neither ROS nor downloads.

The architectures are the real ones, with random weights: their speed does not depend on the values.
The exit code is 1 if the two devices disagree.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers as tf
from parts_speed import PARTS, chair, perception_with
from tokenizers import pre_tokenizers

from find3d_ros.config import Config, ModelConfig
from find3d_ros.demo import ROOM
from find3d_ros.graph.index import index_keyframes
from find3d_ros.graph.looks import MASK_SIDE
from find3d_ros.models.suite import Models
from find3d_ros.parts import Find3D
from find3d_ros.parts.network.layout import plan
from find3d_ros.parts.network.preprocess import prepare
from find3d_ros.perception import Perception
from find3d_ros.recordings import open_recording
from find3d_ros.scene.keyframe import Keyframe
from find3d_ros.scene.scene import Snapshot

TOLERANCE = 0.02
"""Relative error allowed between float16 on the GPU and float32 on the CPU."""
BOX = np.array([[30.0, 40.0, 90.0, 70.0]])


def save_random_models(folder: Path) -> ModelConfig:
    """transformers' default configurations are OWL-ViT B/32, SAM 2.1 Hiera-T and SigLIP B/16."""
    torch.manual_seed(0)
    symbols = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokens = [*symbols, *(f"{symbol}</w>" for symbol in symbols), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = tf.CLIPTokenizer({token: index for index, token in enumerate(tokens)}, [], pad_token="!")
    detector, segmenter = tf.OwlViTForObjectDetection(tf.OwlViTConfig()), tf.Sam2Model(tf.Sam2Config())
    for parameter in (*detector.box_head.parameters(), *detector.class_head.parameters()):
        torch.nn.init.normal_(parameter, std=0.02)  # Their own initialisation saturates every score.
    parts = {
        "detector": (detector, tf.OwlViTImageProcessor(), tokenizer),
        "segmenter": (segmenter,),
        "backbone": (
            tf.Dinov2Model(tf.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)),
        ),
        "embedder": (tf.SiglipModel(tf.SiglipConfig()), tf.SiglipImageProcessor(), tokenizer),
    }
    for role, pieces in parts.items():
        for piece in pieces:
            piece.save_pretrained(folder / role)
    return ModelConfig(**{role: str(folder / role) for role in parts})


def milliseconds(job: Callable[[], object], repeats: int = 20) -> float:
    times = []
    for _ in range(3 + repeats):
        started = time.perf_counter()
        job()
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - started))
    return statistics.median(times[3:])


def relative_error(found: np.ndarray, expected: np.ndarray) -> float:
    return float(np.linalg.norm(np.float64(found) - expected) / np.linalg.norm(np.float64(expected)))


def outputs(models: Models, image: np.ndarray) -> dict[str, np.ndarray]:
    regions, encoded = models.detector.encode([image])[0], models.segmenter.encode(image, MASK_SIDE)
    return {
        "Detector boxes": regions.boxes,
        "Detector features": regions.features,
        "Panel network": models.panels.maps(image),
        "Embedder": models.embedder.images([image]),
        "Segmenter features": encoded.features[-1].float().cpu().numpy(),
        "Segmenter mask quality": models.segmenter.masks(encoded, BOX).quality,
    }


@torch.inference_mode()
def main() -> int:
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a CUDA device.")
    keyframes = [Keyframe.from_frame(frame, 0.15, 5.0) for frame in open_recording(ROOM)]
    crops = [keyframe.color()[100:220, 200:320] for keyframe in keyframes]
    with tempfile.TemporaryDirectory() as folder:
        config = save_random_models(Path(folder))
        cpu, gpu = Models(replace(config, device="cpu")), Models(config)
        cpu.runtime = replace(cpu.runtime, dtype=torch.float32, int8=False)
        expected = outputs(cpu, crops[0])
        for crop in crops[3::-1]:  # The last is replayed from graphs that were recorded on another image.
            found = outputs(gpu, crop)
    errors = {name: relative_error(found[name], expected[name]) for name in expected}

    network, shape = Find3D().eval(), chair(5000)
    on_gpu, voxels = deepcopy(network).cuda().reduce_precision(torch.float16), prepare(shape)
    cells, features = torch.from_numpy(voxels.cells), torch.from_numpy(voxels.features)
    errors["Find3D"] = relative_error(on_gpu(cells, features).cpu().numpy(), network(cells, features).numpy())
    layout, features = plan([voxels.cells], on_gpu.device), features.cuda()
    torch.cuda.set_sync_debug_mode("error")
    on_gpu.encode(layout, features)
    torch.cuda.set_sync_debug_mode("default")
    batch = plan([voxels.cells] * 32, on_gpu.device), features.repeat(32, 1)

    scene = Perception(Config(models=config), gpu).scene
    indexing = milliseconds(
        lambda: index_keyframes(keyframes, Snapshot(tuple(keyframes), scene.up), scene, gpu)
    )
    stages = {
        "Panel network on a photo": milliseconds(lambda: gpu.panels.maps(crops[0])),
        "Detector on a zoomed view": milliseconds(lambda: gpu.detector.encode(crops[:1])),
        "Embedder on a crop": milliseconds(lambda: gpu.embedder.images(crops[:1])),
        "Segmenter on a crop": milliseconds(
            lambda: gpu.segmenter.masks(gpu.segmenter.encode(crops[0], MASK_SIDE), BOX)
        ),
    }
    finder = perception_with(on_gpu, 0)
    stages["Find3D forward pass, 5,000 points"] = milliseconds(lambda: on_gpu.encode(layout, features))
    stages["The same per object, in a batch of 32"] = milliseconds(lambda: on_gpu.encode(*batch)) / 32
    stages["Find3D query, 5,000 points"] = milliseconds(lambda: finder.find_parts("chair", PARTS, shape))

    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, transformers {tf.__version__}")
    print(f"Indexing: {1e3 * len(keyframes) / indexing:.0f} keyframes a second")
    print("\n".join(f"{name}: {value:.1f} ms" for name, value in stages.items()))
    print("\n".join(f"{name}: relative error {value:.1e}" for name, value in errors.items()))
    print(f"Peak GPU memory: {torch.cuda.max_memory_reserved() >> 20} MiB")
    return int(not all(error < TOLERANCE for error in errors.values()))


if __name__ == "__main__":
    sys.exit(main())
