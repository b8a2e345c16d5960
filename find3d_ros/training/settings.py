"""The settings of `find3d label` and `find3d train`. Defaults are the Find3D authors' unless noted."""

import math
from dataclasses import dataclass

from find3d_ros.config import PartsConfig, Settings, setting


@dataclass(frozen=True)
class LabelConfig(Settings):
    points: int = setting(5000, "Points drawn from each mesh.", within=(100, 100_000))
    views: int = setting(10, "Renders of each mesh.", within=(1, 100))
    grid: int = setting(20, "SAM's clicks along each side of a view.", within=(2, 64))
    crops: int = setting(2, "SAM also looks at this many close-ups along each side.", within=(1, 4))
    segmenter_side: int = setting(1024, "SAM 2's input in pixels; less is cheaper.", within=(128, 1024))
    min_quality: float = setting(0.75, "Least IoU that SAM must predict for a mask.", within=(0, 1))
    min_stability: float = setting(0.75, "Least stability score of a mask.", within=(0, 1))
    min_pixels: int = setting(350, "Smaller masks, islands and holes are removed.", within=(1, math.inf))
    max_share: float = setting(0.2, "Masks that cover more of the picture are removed.", within=(0, 1))
    vocabulary: str = setting("", "YAML file of part names for naming without a VLM; empty for ours.")
    text_model: str = setting(PartsConfig.text_model, "The SigLIP that embeds the names.")


@dataclass(frozen=True)
class TrainConfig(Settings):
    init: str = setting("", "Hub name, folder or file of weights to fine-tune; empty to start from scratch.")
    max_width: int = setting(
        512, "From scratch: cap on the layers' width, a multiple of 16.", within=(64, 512)
    )
    epochs: int = setting(80, "Passes over the training objects.", within=(1, math.inf))
    batch_size: int = setting(64, "Objects in a step, over all ranks.", within=(1, math.inf))
    learning_rate: float = setting(3e-4, "Adam's rate at the first step.", within=(1e-9, 1))
    final_rate: float = setting(5e-5, "Where the cosine schedule ends.", within=(0, 1))
    drop_path: float = setting(0.3, "Top rate of stochastic depth.", within=(0, 0.9))
    context_share: float = setting(
        0.5, "Share of steps that read 'handle of a mug' for 'handle'; the authors' is 0.", within=(0, 1)
    )
    cell_weight: float = setting(
        0.0, "Weight of a second loss, on each cell's label. The authors have none.", within=(0, 1000)
    )
    validation_share: float = setting(0.1, "Share of objects kept for the validation loss.", within=(0, 0.9))
    precision: str = setting("auto", "auto is mixed on a GPU.", choices=("auto", "no", "bf16", "fp16"))
    seed: int = setting(123, "Decides the weights, order and augmentations.", within=(0, 2**32 - 1))
