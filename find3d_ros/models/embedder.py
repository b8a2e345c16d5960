"""SigLIP through transformers: images and texts as unit vectors in one space."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from find3d_ros.errors import ModelError
from find3d_ros.models.cpu import pack, release_checkpoint, tune_image_tower
from find3d_ros.models.graphs import Graphed
from find3d_ros.models.runtime import Runtime, from_pretrained, resize
from find3d_ros.models.text_cache import TextCache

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
        tune_image_tower(model.to(runtime.device).vision_model, runtime)
        pack(model.text_model, dtype=runtime.dtype)
        self._model = model.to(runtime.dtype)
        release_checkpoint(model)
        self._tokenizer = from_pretrained(AutoTokenizer, name)
        self._processor = from_pretrained(AutoImageProcessor, name)
        self._look = Graphed(lambda pixels: [model.get_image_features(pixel_values=pixels).pooler_output])
        self._texts = TextCache(self._encode_texts)

    def texts(self, prompts: Sequence[str]) -> np.ndarray:
        return self._texts(prompts)

    @torch.inference_mode()
    def images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate([unit_vectors(self._look(pixels)[0]) for pixels in self._batches(images)])

    @torch.inference_mode()
    def patches(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """(N, G, G, D) float16 unit vectors. Each patch goes through the pooling head alone, which puts it
        into the space of the texts."""
        tower, config, vectors = self._model.vision_model, self._model.config.vision_config, []
        for pixels in self._batches(images):
            tokens = tower(pixel_values=pixels).last_hidden_state
            vectors.append(unit_vectors(tower.head(tokens.flatten(0, 1)[:, None])).astype(np.float16))
        grid = config.image_size // config.patch_size
        return np.concatenate(vectors).reshape(len(images), grid, grid, -1)

    @torch.inference_mode()
    def _encode_texts(self, prompts: list[str]) -> np.ndarray:
        # SigLIP pools the last position, so it needs the full padding and no attention mask.
        length = self._model.config.text_config.max_position_embeddings
        ids = self._tokenizer(prompts, padding="max_length", truncation=True, max_length=length).input_ids
        batches = torch.tensor(ids, device=self._runtime.device).split(8 * self._runtime.batch_size)
        vectors = [self._model.get_text_features(input_ids=batch).pooler_output for batch in batches]
        return unit_vectors(torch.cat(vectors))

    def _batches(self, images: Sequence[np.ndarray]) -> Iterator[torch.Tensor]:
        side, processor = self._model.config.vision_config.image_size, self._processor
        for batch in self._runtime.batches(images):
            squares = [resize(image, side, side) for image in batch]
            yield self._runtime.pixels(squares, processor.image_mean, processor.image_std)


def unit_vectors(vectors: torch.Tensor) -> np.ndarray:
    return torch.nn.functional.normalize(vectors.float()).cpu().numpy()


def load_embedder(name: str, runtime: Runtime) -> Embedder:
    if name.startswith(OPEN_CLIP_PREFIX):
        from find3d_ros.models.open_clip import OpenClip

        return OpenClip(name, runtime)
    return Siglip(name, runtime)
