"""SAM 1 and 2 through transformers: boxes or clicks to masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from transformers import AutoConfig, Sam2Model, SamModel

from find3d_ros.errors import ModelError
from find3d_ros.models.cpu import pack, release_checkpoint
from find3d_ros.models.graphs import Graphed
from find3d_ros.models.runtime import Runtime, from_pretrained, resize

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@dataclass(frozen=True, eq=False)
class Encoded:
    """An image after the costly encoder, ready for any number of prompts."""

    features: Any
    shape: tuple[int, int]
    """Height and width of the original image."""
    side: int
    """Side of the square that the encoder saw."""


@dataclass(frozen=True, eq=False)
class Masks:
    masks: np.ndarray
    """(N, H, W) bool, one per prompt."""
    quality: np.ndarray
    """(N,) the model's own estimate of each mask's IoU."""


class Segmenter(Protocol):
    def encode(self, image: np.ndarray, side: int | None = None) -> Encoded:
        """Look at an (H, W, 3) uint8 RGB image. A small `side` is cheaper, where the model allows it."""

    def masks(
        self, encoded: Encoded, boxes: np.ndarray | None = None, points: np.ndarray | None = None
    ) -> Masks:
        """One mask per (N, 4) box or per (N, 2) click, in pixels. A click takes the best of three masks."""


class TransformersSam:
    def __init__(self, name: str, runtime: Runtime) -> None:
        kind = from_pretrained(AutoConfig, name).model_type
        if kind not in ("sam", "sam2", "sam2_video"):
            raise ModelError(f"{name} is a {kind} model; the segmenter must be a SAM or a SAM 2.")
        self._runtime = runtime
        self._is_sam2 = kind != "sam"
        loader = Sam2Model if self._is_sam2 else SamModel
        self._model = from_pretrained(loader, name, dtype=torch.float32).to(runtime.device)
        pack(self._model.vision_encoder, dtype=runtime.dtype, int8=runtime.int8)
        self._model.vision_encoder.to(runtime.dtype)
        pack(self._model)
        release_checkpoint(self._model)
        self._native_side = self._model.config.prompt_encoder_config.image_size
        self._encode = Graphed(self._embed)
        self._decode_box = Graphed(lambda box, *features: self._decode(box, None, *features))

    @torch.inference_mode()
    def encode(self, image: np.ndarray, side: int | None = None) -> Encoded:
        shape = (image.shape[0], image.shape[1])
        # SAM 2's encoder takes any multiple of 32 pixels; SAM 1's takes only the size it was trained on.
        side = -(-side // 32) * 32 if side and self._is_sam2 else self._native_side
        height, width = self._content(shape, side)
        pixels = self._runtime.pixels([resize(image, width, height)], IMAGENET_MEAN, IMAGENET_STD)
        pixels = torch.nn.functional.pad(pixels, (0, side - width, 0, side - height))
        self._set_side(side)
        return Encoded(self._encode(pixels), shape, side)

    @torch.inference_mode()
    def masks(
        self, encoded: Encoded, boxes: np.ndarray | None = None, points: np.ndarray | None = None
    ) -> Masks:
        count = len(boxes) if boxes is not None else len(points) if points is not None else 0
        if count == 0:
            return Masks(np.zeros((0, *encoded.shape), bool), np.zeros(0, np.float32))
        height, width = self._content(encoded.shape, encoded.side)
        scale = (width / encoded.shape[1], height / encoded.shape[0])

        def prompt(pixels: np.ndarray, *shape: int) -> torch.Tensor:
            scaled = (np.reshape(pixels, (-1, 2)) + 0.5) * scale - 0.5
            return torch.tensor(scaled, dtype=torch.float32, device=self._runtime.device).view(
                1, count, *shape
            )

        self._set_side(encoded.side)
        if points is None and boxes is not None and count == 1:  # An element's box: the usual prompt.
            logits, qualities = self._decode_box(prompt(boxes, 4), *encoded.features)
        else:
            given = (
                None if boxes is None else prompt(boxes, 4),
                None if points is None else prompt(points, 1, 2),
            )
            logits, qualities = self._decode(*given, *encoded.features)
        quality, best = qualities[0].max(dim=-1)
        logits = logits[0, torch.arange(count), best][None]
        logits = logits[..., : round(height / 4), : round(width / 4)]
        logits = torch.nn.functional.interpolate(logits, encoded.shape, mode="bilinear")[0]
        return Masks((logits > 0).cpu().numpy(), quality.cpu().numpy())

    def _embed(self, pixels: torch.Tensor) -> Sequence[torch.Tensor]:
        with self._autocast():
            features = self._model.get_image_embeddings(pixels)
        return features if self._is_sam2 else [features]

    def _decode(
        self, boxes: torch.Tensor | None, points: torch.Tensor | None, *features: torch.Tensor
    ) -> Sequence[torch.Tensor]:
        output = self._model(
            image_embeddings=[level.float() for level in features] if self._is_sam2 else features[0].float(),
            input_boxes=boxes,
            input_points=points,
            multimask_output=boxes is None,
        )
        return output.pred_masks, output.iou_scores

    def _content(self, shape: tuple[int, int], side: int) -> tuple[int, int]:
        """Size of the image inside the encoder's square: SAM 2 stretches it, and SAM 1 pads it."""
        if self._is_sam2:
            return side, side
        return max(1, round(shape[0] * side / max(shape))), max(1, round(shape[1] * side / max(shape)))

    def _set_side(self, side: int) -> None:
        if self._is_sam2:
            self._model.backbone_feature_sizes = [(side // stride,) * 2 for stride in (4, 8, 16)]
            self._model.prompt_encoder.image_embedding_size = (side // 16,) * 2
            self._model.prompt_encoder.input_image_size = side

    def _autocast(self) -> torch.autocast:
        """SAM 2 ends its encoding with two layers of the float32 decoder."""
        dtype = self._runtime.dtype
        return torch.autocast(
            self._runtime.device.type,
            dtype,
            enabled=self._is_sam2 and dtype != torch.float32,
            cache_enabled=False,
        )


def load_segmenter(name: str, runtime: Runtime) -> Segmenter:
    if name.endswith(".pth"):
        from find3d_ros.models.segment_anything import CheckpointSam

        return CheckpointSam(name, runtime)
    return TransformersSam(name, runtime)
