"""Finds elements and the fronts that they are on, pixel by pixel, where a detector's boxes are too coarse."""

from functools import cached_property
from importlib.resources import files

import numpy as np
import torch
from safetensors.torch import load
from transformers import AutoModel

from find3d_ros.errors import ModelError
from find3d_ros.models.cpu import release_checkpoint, tune_image_tower
from find3d_ros.models.panel_net import CELL, LAYERS, PanelNet
from find3d_ros.models.runtime import Runtime, from_pretrained, resize
from find3d_ros.models.segmenter import IMAGENET_MEAN, IMAGENET_STD

TOKENS = 1200
"""To an image, whatever its shape: 40×30, as in training."""
WIDTH = 384
WEIGHTS = files("find3d_ros.models").joinpath("panels.safetensors")


class Panels:
    def __init__(self, backbone: str, runtime: Runtime) -> None:
        model = from_pretrained(AutoModel, backbone, dtype=torch.float32)
        if (model.config.model_type, getattr(model.config, "hidden_size", 0)) != ("dinov2", WIDTH):
            raise ModelError(f"{backbone} is not DINOv2-small, which the panel network was trained on.")
        self._runtime, self._backbone = runtime, model.to(runtime.device)
        tune_image_tower(model, runtime)
        release_checkpoint(model)

    @cached_property
    def network(self) -> PanelNet:
        network = PanelNet(WIDTH * len(LAYERS))
        network.load_state_dict(load(WEIGHTS.read_bytes()))
        return network.to(self._runtime.device).eval()

    @torch.inference_mode()
    def maps(self, image: np.ndarray) -> np.ndarray:
        """(h, w, CHANNELS) float32 logits that span an upright (H, W, 3) uint8 RGB image."""
        tokens = self.tokens(image)
        pixels = torch.from_numpy(resize(image, CELL * tokens.shape[1], CELL * tokens.shape[0]))
        inputs = (
            each[None].to(self._runtime.device).permute(0, 3, 1, 2).float() for each in (pixels, tokens)
        )
        return self.network(*inputs)[0].permute(1, 2, 0).cpu().numpy()

    @torch.inference_mode()
    def tokens(self, image: np.ndarray) -> torch.Tensor:
        """(rows, columns, D): the backbone's `LAYERS`, each standardised, side by side."""
        columns = max(1, round((TOKENS * image.shape[1] / image.shape[0]) ** 0.5))
        rows, patch = max(1, round(TOKENS / columns)), self._backbone.config.patch_size
        pixels = self._runtime.pixels(
            [resize(image, patch * columns, patch * rows)], IMAGENET_MEAN, IMAGENET_STD
        )
        states = self._backbone(pixels, output_hidden_states=True).hidden_states
        layers = [torch.nn.functional.layer_norm(states[layer][0, 1:].float(), [WIDTH]) for layer in LAYERS]
        return torch.cat(layers, dim=-1).clamp(-7.9, 7.9).view(rows, columns, -1)
