"""SigLIP's view of each 16-pixel patch of an image, rather than of the whole."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import SiglipVisionModel

from find3d_ros.models.runtime import Runtime, from_pretrained, resize

MEAN = STD = (0.5, 0.5, 0.5)


class ImageTower(SiglipVisionModel):
    _keys_to_ignore_on_load_unexpected = ("text_model", "logit_")


class PatchEncoder:
    """Each patch goes through the pooling head alone, which puts it into the space of the text embeddings."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self._runtime = runtime
        self._model = from_pretrained(ImageTower, name, dtype=runtime.dtype).to(runtime.device)
        self._head = next(module for path, module in self._model.named_modules() if path.endswith("head"))

    @torch.inference_mode()
    def encode(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """(N, G, G, D) float16 unit vectors for (H, W, 3) uint8 RGB images."""
        side = self._model.config.image_size
        grid, vectors = side // self._model.config.patch_size, []
        for batch in self._runtime.batches(images):
            pixels = self._runtime.pixels([resize(image, side, side) for image in batch], MEAN, STD)
            tokens = self._model(pixel_values=pixels).last_hidden_state
            pooled = torch.nn.functional.normalize(self._head(tokens.flatten(0, 1)[:, None]).float())
            vectors.append(pooled.view(len(batch), grid, grid, -1).half().cpu().numpy())
        return np.concatenate(vectors)
