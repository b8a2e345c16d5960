"""SAM 1 from the `.pth` checkpoints of the `segment-anything` package."""

import pickle
import struct

import numpy as np
import torch

from find3d_ros.errors import ModelError
from find3d_ros.models.extras import needs_extra
from find3d_ros.models.runtime import Runtime
from find3d_ros.models.segmenter import Encoded, Masks

with needs_extra("segment-anything"):
    from segment_anything import build_sam_vit_b, build_sam_vit_h, build_sam_vit_l
    from segment_anything.modeling import Sam
    from segment_anything.utils.transforms import ResizeLongestSide

BUILDERS = {768: build_sam_vit_b, 1024: build_sam_vit_l, 1280: build_sam_vit_h}
"""By the width of the image encoder, so that the file's name does not matter."""


class CheckpointSam:
    def __init__(self, path: str, runtime: Runtime) -> None:
        self._runtime = runtime
        self._model = _load(path).to(runtime.device)
        self._model.image_encoder.to(runtime.dtype)
        self._side = self._model.image_encoder.img_size
        self._resize = ResizeLongestSide(self._side)

    @torch.inference_mode()
    def encode(self, image: np.ndarray, side: int | None = None) -> Encoded:
        """SAM 1 takes only the size that it was trained on, whatever `side` is."""
        pixels = torch.from_numpy(self._resize.apply_image(image)).to(self._runtime.device).permute(2, 0, 1)
        features = self._model.image_encoder(self._model.preprocess(pixels[None]).to(self._runtime.dtype))
        return Encoded(features, (image.shape[0], image.shape[1]), self._side)

    @torch.inference_mode()
    def masks(
        self, encoded: Encoded, boxes: np.ndarray | None = None, points: np.ndarray | None = None
    ) -> Masks:
        count = len(boxes) if boxes is not None else len(points) if points is not None else 0
        if count == 0:
            return Masks(np.zeros((0, *encoded.shape), bool), np.zeros(0, np.float32))
        model, device = self._model, self._runtime.device

        def prompt(pixels: np.ndarray) -> torch.Tensor:
            # SAM adds half a pixel itself, after scaling.
            scaled = self._resize.apply_coords(np.reshape(pixels, (count, -1, 2)) + 0.5, encoded.shape) - 0.5
            return torch.tensor(scaled, dtype=torch.float32, device=device)

        sparse, dense = model.prompt_encoder(
            points=None if points is None else (prompt(points), torch.ones(count, 1, device=device)),
            boxes=None if boxes is None else prompt(boxes),
            masks=None,
        )
        logits, scores = model.mask_decoder(
            encoded.features.float(), model.prompt_encoder.get_dense_pe(), sparse, dense, boxes is None
        )
        quality, best = scores.max(dim=-1)
        content = self._resize.get_preprocess_shape(*encoded.shape, self._side)
        logits = model.postprocess_masks(logits[torch.arange(count), best][:, None], content, encoded.shape)
        return Masks((logits[:, 0] > model.mask_threshold).cpu().numpy(), quality.cpu().numpy())


def _load(path: str) -> Sam:
    try:
        # The package's own loader would unpickle the file on older versions of torch.
        weights = torch.load(path, map_location="cpu", weights_only=True)
        model = BUILDERS[weights["image_encoder.pos_embed"].shape[-1]]()
        model.load_state_dict(weights)
    except OSError as error:
        raise ModelError(
            f"Cannot read the SAM checkpoint {path}: {error.strerror}. Check the path."
        ) from error
    except (
        pickle.UnpicklingError,
        struct.error,
        EOFError,
        ValueError,
        LookupError,
        RuntimeError,
        TypeError,
    ) as error:
        raise ModelError(
            f"{path} is not the plain weights of SAM ViT-B, L or H. For SAM 2, give a hub name or folder."
        ) from error
    return model
