"""The models of one profile, each loaded when it is first used."""

import uuid
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from find3d_ros.config import ModelConfig

if TYPE_CHECKING:  # Torch takes seconds to import, and a task on a saved scene does without it.
    from find3d_ros.models.chat import Chat
    from find3d_ros.models.detector import Detector
    from find3d_ros.models.embedder import Embedder
    from find3d_ros.models.panels import Panels
    from find3d_ros.models.pointer import Pointer
    from find3d_ros.models.runtime import Runtime
    from find3d_ros.models.segmenter import Segmenter

NAMED_BY = {"detector": "detector", "panels": "backbone", "segmenter": "segmenter", "embedder": "embedder"}
"""For each role whose results are kept with the keyframes, the setting that names them there."""


class Models:
    """Assign to a role, as in `models.detector = mine`, to substitute a model."""

    def __init__(self, config: ModelConfig | None = None) -> None:
        self.configured = self.config = (config or ModelConfig()).resolved()
        """`config` names the models in use. A substitute has its own name, and so its own index."""

    def __setattr__(self, role: str, model: Any) -> None:
        if role in NAMED_BY and model is not vars(self).get(role):
            from find3d_ros.models.detector import Detector

            unique = f"{type(model).__name__} {uuid.uuid4().hex}"
            name: Any = model.name if type(model) is Detector else unique
            self.config = replace(self.config, **{NAMED_BY[role]: name})
        super().__setattr__(role, model)

    @property
    def indexer(self) -> str:
        """Names the models that index a keyframe."""
        is_substitute = self.config.backbone != self.configured.backbone
        return self.config.detector + (f" and {self.config.backbone}" if is_substitute else "")

    @cached_property
    def runtime(self) -> "Runtime":
        from find3d_ros.models.runtime import Runtime

        return Runtime.choose(self.config.device, self.config.int8)

    @cached_property
    def detector(self) -> "Detector":
        from find3d_ros.models.detector import Detector

        return Detector(self.config.detector, self.runtime)

    @cached_property
    def panels(self) -> "Panels":
        from find3d_ros.models.panels import Panels

        return Panels(self.config.backbone, self.runtime)

    @cached_property
    def segmenter(self) -> "Segmenter":
        from find3d_ros.models.segmenter import load_segmenter

        return load_segmenter(self.config.segmenter, self.runtime)

    @cached_property
    def embedder(self) -> "Embedder":
        from find3d_ros.models.embedder import load_embedder

        return load_embedder(self.config.embedder, self.runtime)

    @cached_property
    def language_model(self) -> "Chat | None":
        from find3d_ros.models.language import load_language_model

        return load_language_model(self.config)

    @cached_property
    def pointer(self) -> "Pointer | None":
        from find3d_ros.models.pointer import load_pointer

        return load_pointer(self.config)
