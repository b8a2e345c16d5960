"""OWL-ViT and OWLv2, split so that an image is looked at once and asked about often."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModelForZeroShotObjectDetection, AutoTokenizer

from find3d_ros.errors import ModelError
from find3d_ros.models.cpu import pack, release_checkpoint, tune_image_tower
from find3d_ros.models.graphs import Graphed
from find3d_ros.models.regions import Regions
from find3d_ros.models.runtime import Runtime, from_pretrained, resize
from find3d_ros.models.text_cache import TextCache


class Detector:
    def __init__(self, name: str, runtime: Runtime) -> None:
        model = from_pretrained(AutoModelForZeroShotObjectDetection, name, dtype=torch.float32)
        kind = model.config.model_type
        if kind not in ("owlvit", "owlv2"):
            raise ModelError(f"{name} is a {kind} model; the detector must be an OWL-ViT or an OWLv2.")
        self.name = name
        self._runtime = runtime
        self._model = model.to(runtime.device)
        self._towers = getattr(model, kind)
        # The heads stay in float32: half precision would move boxes by whole pixels.
        tune_image_tower(self._towers.vision_model, runtime)
        pack(model.box_head, model.class_head, self._towers.text_model)
        release_checkpoint(model)
        self._pads_to_square = kind == "owlv2"
        self._tokenizer = from_pretrained(AutoTokenizer, name)
        self._processor = from_pretrained(AutoImageProcessor, name)
        self._box_bias = cache(lambda grid: model.compute_box_bias(grid, grid).to(runtime.device))
        self._look = Graphed(self._forward)
        self._queries = TextCache(self._encode_texts)

    @torch.inference_mode()
    def encode(self, images: Sequence[np.ndarray], side: int | None = None) -> list[Regions]:
        """Candidate boxes for (H, W, 3) uint8 RGB images, seen at `side`² pixels (default: as trained)."""
        config = self._model.config.vision_config
        side = (side or config.image_size) // config.patch_size * config.patch_size
        found = []
        for batch in self._runtime.batches(images):
            canvases = [self._canvas(image) for image in batch]
            squares = self._runtime.map(lambda canvas: resize(canvas, side, side), canvases)
            pixels = self._runtime.pixels(squares, self._processor.image_mean, self._processor.image_std)
            boxes, features = (output.cpu().numpy() for output in self._look(pixels))
            for image, canvas, box, feature in zip(batch, canvases, boxes, features, strict=True):
                scale, limit = np.tile(canvas.shape[1::-1], 2), np.tile(image.shape[1::-1], 2)
                found.append(Regions((np.clip(box * scale, 0, limit) - 0.5).astype(np.float32), feature))
        return found

    def embed(self, prompts: Sequence[str]) -> np.ndarray:
        """(Q, D) float32 queries for `Regions.logits`. They are cached."""
        return self._queries(prompts)

    @torch.inference_mode()
    def _encode_texts(self, prompts: list[str]) -> np.ndarray:
        limit = self._model.config.text_config.max_position_embeddings
        tokens = self._tokenizer(
            prompts, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        )
        text = self._towers.get_text_features(**tokens.to(self._runtime.device)).pooler_output
        return torch.nn.functional.pad(torch.nn.functional.normalize(text), (0, 1), value=1.0).cpu().numpy()

    def _canvas(self, image: np.ndarray) -> np.ndarray:
        if not self._pads_to_square:
            return image
        height, width = image.shape[:2]
        side = max(height, width)
        return np.pad(image, ((0, side - height), (0, side - width), (0, 0)))

    def _forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        model, vision, head = self._model, self._towers.vision_model, self._model.class_head
        tokens = vision.post_layernorm(vision(pixel_values=pixels, interpolate_pos_encoding=True)[0]).float()
        patches = model.layer_norm(tokens[:, 1:] * tokens[:, :1])
        bias = self._box_bias(pixels.shape[-1] // model.config.vision_config.patch_size)
        centre, size = torch.sigmoid(model.box_head(patches) + bias).split(2, dim=-1)
        boxes = torch.cat([centre - size / 2, centre + size / 2], dim=-1)
        # The logit is (image · text + shift) × scale, which is linear in [text, 1].
        image = torch.nn.functional.normalize(head.dense0(patches), dim=-1)
        scale = torch.nn.functional.elu(head.logit_scale(patches)) + 1
        features = torch.cat([image, head.logit_shift(patches)], dim=-1) * scale
        return boxes, features.half()
