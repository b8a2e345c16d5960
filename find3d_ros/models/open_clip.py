"""OpenCLIP models as the embedder."""

import pickle
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from find3d_ros.errors import ModelError
from find3d_ros.models.embedder import OPEN_CLIP_PREFIX, unit_vectors
from find3d_ros.models.extras import needs_extra
from find3d_ros.models.runtime import Runtime

with needs_extra("open-clip"):
    import open_clip


class OpenClip:
    """After "open_clip:", `name` is ARCHITECTURE/TAG, ARCHITECTURE/FILE, hf-hub:REPO or local-dir:FOLDER."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        source, weights = name.removeprefix(OPEN_CLIP_PREFIX), ""
        if not source.startswith(("hf-hub:", "local-dir:")):
            source, _, weights = source.partition("/")
        try:
            # The usual centre crop would cut the ends off a long handle.
            model, self._preprocess = open_clip.create_model_from_pretrained(
                source, weights or None, device=runtime.device, image_resize_mode="squash", weights_only=True
            )
            self._tokenizer = open_clip.get_tokenizer(source)
        except (OSError, RuntimeError, ValueError, pickle.UnpicklingError) as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise ModelError(
                f"Cannot load the model {name!r}. Name it like {OPEN_CLIP_PREFIX}ViT-B-32/laion2b_s34b_b79k, "
                f"and check the network. Cause: {cause}"
            ) from error
        self.scale = float(model.logit_scale.detach().exp())
        self._model = model.to(runtime.dtype).eval()
        self._runtime = runtime
        self._texts: dict[str, np.ndarray] = {}

    @torch.inference_mode()
    def texts(self, prompts: Sequence[str]) -> np.ndarray:
        if new := [prompt for prompt in dict.fromkeys(prompts) if prompt not in self._texts]:
            vectors = self._model.encode_text(self._tokenizer(new).to(self._runtime.device))
            self._texts.update(zip(new, unit_vectors(vectors), strict=True))
        return np.stack([self._texts[prompt] for prompt in prompts])

    @torch.inference_mode()
    def images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        vectors = []
        for batch in self._runtime.batches(images):
            pixels = torch.stack([self._preprocess(Image.fromarray(image)) for image in batch])
            vectors.append(self._model.encode_image(pixels.to(self._runtime.device, self._runtime.dtype)))
        return unit_vectors(torch.cat(vectors))
