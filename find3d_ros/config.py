"""Every setting, with its one default. ROS parameters and CLI options derive from these."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any

from find3d_ros.errors import InvalidRequest

METHODS = ("default", "paper")
ABLATIONS = ("none", "no_parsing", "no_view_selection", "no_vlm")
PART_METHODS = ("auto", "find3d", "views", "fused")

PROFILES = {
    "small": {
        "detector": "google/owlvit-base-patch32",
        "segmenter": "facebook/sam2.1-hiera-tiny",
        "embedder": "google/siglip-base-patch16-224",
    },
    "large": {
        "detector": "google/owlv2-base-patch16-ensemble",
        "segmenter": "facebook/sam2.1-hiera-large",
        "embedder": "google/siglip-base-patch16-224",
        "language_model": "Qwen/Qwen2.5-1.5B-Instruct",
        "pointer": "allenai/Molmo2-4B",
    },
    "paper": {
        "detector": "google/owlv2-base-patch16-ensemble",
        "segmenter": "facebook/sam-vit-huge",
        "embedder": "google/siglip-base-patch16-224",
        "language_model": "meta-llama/Llama-3.1-8B-Instruct",
        "pointer": "allenai/Molmo2-8B",
    },
}


def setting(
    default: Any, help: str, *, within: tuple[float, float] | None = None, choices: Any = None
) -> Any:
    """A dataclass field with a description and, optionally, a closed range or a list of choices."""
    return field(default=default, metadata={"help": help, "within": within, "choices": choices})


class Settings:
    """Base of the frozen setting groups: checks each field against its range or choices."""

    def __post_init__(self) -> None:
        for entry in fields(self):  # type: ignore[arg-type]
            value = getattr(self, entry.name)
            within, choices = entry.metadata["within"], entry.metadata["choices"]
            if within and not within[0] <= value <= within[1]:
                raise InvalidRequest(f"{entry.name} is {value}; use a value from {within[0]} to {within[1]}.")
            if choices and value not in choices:
                raise InvalidRequest(f"{entry.name} is {value!r}; use one of: {', '.join(choices)}.")


@dataclass(frozen=True)
class SceneConfig(Settings):
    voxel_size: float = setting(0.01, "Edge of a cloud voxel, in metres.", within=(0.002, 0.2))
    min_depth: float = setting(0.25, "What is nearer counts as the robot, in metres.", within=(0.0, 10.0))
    max_depth: float = setting(5.0, "Farther readings are ignored, in metres.", within=(0.1, 60.0))
    min_novelty: float = setting(
        0.2, "Share of a frame that must be new, or seen anew, to make it a keyframe.", within=(0.0, 1.0)
    )
    track_changes: bool = setting(True, "Withdraw what a later look shows to have moved.")
    check_geometry: bool = setting(True, "Refuse frames whose poses and depth contradict each other.")
    change_period: float = setting(
        0.5, "Between comparisons of one view with the scene, in seconds.", within=(0.0, 3600.0)
    )
    max_memory_mb: int = setting(
        2048, "Cap on keyframes, their index and the cloud together, in MiB.", within=(16, math.inf)
    )


@dataclass(frozen=True)
class ModelConfig(Settings):
    profile: str = setting("small", "The set of models to use.", choices=tuple(PROFILES))
    device: str = setting("auto", "Torch device; auto takes CUDA when present.")
    int8: bool = setting(True, "On an x86 CPU without bfloat16, use 8-bit integers and not float32.")
    detector: str = setting("", "Hub name or folder of an OWL-ViT or OWLv2; empty for the profile's.")
    segmenter: str = setting("", "Hub name, folder or .pth file of a SAM; empty for the profile's.")
    embedder: str = setting("", "Hub name or folder of an image-text model; empty for the profile's.")
    backbone: str = setting("facebook/dinov2-small", "Hub name or folder of the panel network's DINOv2.")
    language_model: str = setting("", "Name of the LLM that reads tasks; empty for the profile's.")
    language_server: str = setting("", "URL of an OpenAI-compatible server that runs the LLM.")
    pointer: str = setting("", "Name of the VLM that points and verifies; empty for the profile's.")
    pointer_server: str = setting("", "URL of an OpenAI-compatible server that runs the VLM.")
    server_timeout: float = setting(
        60.0, "Limit on one request to a server, in seconds.", within=(0.01, 3600)
    )

    def resolved(self) -> "ModelConfig":
        """A copy with the profile's model in every role that was left empty."""
        defaults: dict[str, Any] = PROFILES[self.profile]
        return replace(self, **{role: name for role, name in defaults.items() if not getattr(self, role)})


@dataclass(frozen=True)
class QueryConfig(Settings):
    method: str = setting("default", "Ours, or the Fun3DU paper's.", choices=METHODS)
    max_risk: float = setting(0.15, "The greatest chance of being wrong that ok may have.", within=(0, 1))
    stop_early: bool = setting(True, "Give an ok before all keyframes are indexed, once it has settled.")
    calibration: str = setting("", "A file from `find3d calibrate`; empty for the one that ships.")
    confidence_weight: float = setting(0.5, "View score: weight of the detector's confidence.", within=(0, 1))
    angle_weight: float = setting(0.25, "View score: weight of an even spread in angle.", within=(0, 1))
    radius_weight: float = setting(0.25, "View score: weight of an even spread in radius.", within=(0, 1))
    paper_views: int = setting(50, "Paper method: how many views are kept.", within=(1, 10_000))
    paper_threshold: float = setting(0.7, "Paper method: τ, the share of the peak vote.", within=(0, 1))
    paper_ablation: str = setting("none", "Paper method: a stage to leave out.", choices=ABLATIONS)


@dataclass(frozen=True)
class PartsConfig(Settings):
    method: str = setting("auto", "auto is fused if the checkpoint loads, else views.", choices=PART_METHODS)
    checkpoint: str = setting("ziqima/find3d-checkpt0", "Hub name, folder or file of Find3D's weights.")
    text_model: str = setting("google/siglip-base-patch16-224", "The SigLIP that Find3D was trained with.")
    prompt: str = setting("{part} of a {object}", "How Find3D is asked for a part.")
    cached_objects: int = setting(8, "How many objects keep their features.", within=(0, 1024))


def _length(default: float, help: str) -> Any:
    return setting(default, f"{help}, in metres.", within=(0.001, 0.5))


@dataclass(frozen=True)
class GripperConfig(Settings):
    """A parallel gripper. The default is a Franka hand."""

    stroke: float = _length(0.08, "The widest gap between the fingers")
    finger_length: float = _length(0.054, "From the palm to a fingertip")
    finger_width: float = _length(0.018, "Of a finger, across its pad")
    finger_thickness: float = _length(0.01, "Of a finger, along the way that it closes")
    palm_width: float = _length(0.2, "Of the palm, along the way that the fingers close")
    palm_thickness: float = _length(0.06, "Of the palm, across that")
    palm_length: float = _length(0.06, "Of the palm, from the fingers back to the wrist")


@dataclass(frozen=True)
class Config:
    scene: SceneConfig = field(default_factory=SceneConfig)
    models: ModelConfig = field(default_factory=ModelConfig)
    query: QueryConfig = field(default_factory=QueryConfig)
    parts: PartsConfig = field(default_factory=PartsConfig)
    gripper: GripperConfig = field(default_factory=GripperConfig)
