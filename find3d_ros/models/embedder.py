"""SigLIP through transformers: images and texts as unit vectors in one space."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from find3d_ros.errors import ModelError
from find3d_ros.models.graphs import Graphed
from find3d_ros.models.runtime import Runtime, from_pretrained, resize

OPEN_CLIP_PREFIX = "open_clip:"


class Embedder(Protocol):
    scale: float
    """Turns a cosine into a logit."""

    def texts(self, prompts: Sequence[str]) -> np.ndarray:
        """(Q, D) float32 unit vectors. They are cached."""

    def images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """(N, D) float32 unit vectors for (H, W, 3) uint8 RGB images."""


class Siglip:
    def __init__(self, name: str, runtime: Runtime) -> None:
        model = from_pretrained(AutoModel, name, dtype=torch.float32)
        if model.config.model_type != "siglip":
            raise ModelError(f"{name} is a {model.config.model_type} model; the embedder must be a SigLIP.")
        self.scale = float(model.logit_scale.detach().exp())
        self._runtime = runtime
        self._model = model.to(runtime.device, runtime.dtype)
        self._tokenizer = from_pretrained(AutoTokenizer, name)
        self._processor = from_pretrained(AutoImageProcessor, name)
        self._look = Graphed(lambda pixels: [model.get_image_features(pixel_values=pixels).pooler_output])
        self._texts: dict[str, np.ndarray] = {}

    @torch.inference_mode()
    def texts(self, prompts: Sequence[str]) -> np.ndarray:
        if new := [prompt for prompt in dict.fromkeys(prompts) if prompt not in self._texts]:
            # SigLIP pools the last position, so it needs the full padding and no attention mask.
            length = self._model.config.text_config.max_position_embeddings
            ids = self._tokenizer(new, padding="max_length", truncation=True, max_length=length).input_ids
            output = self._model.get_text_features(input_ids=torch.tensor(ids, device=self._runtime.device))
            self._texts.update(zip(new, unit_vectors(output.pooler_output), strict=True))
        return np.stack([self._texts[prompt] for prompt in prompts])

    @torch.inference_mode()
    def images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        side = self._model.config.vision_config.image_size
        vectors = []
        for batch in self._runtime.batches(images):
            squares = [resize(image, side, side) for image in batch]
            pixels = self._runtime.pixels(squares, self._processor.image_mean, self._processor.image_std)
            vectors.append(unit_vectors(self._look(pixels)[0]))
        return np.concatenate(vectors)


def unit_vectors(vectors: torch.Tensor) -> np.ndarray:
    return torch.nn.functional.normalize(vectors.float()).cpu().numpy()


def load_embedder(name: str, runtime: Runtime) -> Embedder:
    if name.startswith(OPEN_CLIP_PREFIX):
        from find3d_ros.models.open_clip import OpenClip

        return OpenClip(name, runtime)
    return Siglip(name, runtime)
