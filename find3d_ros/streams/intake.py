"""One camera's messages in, posed frames out, and the reason when none come."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from find3d_ros.errors import InvalidData
from find3d_ros.scene.camera import Camera
from find3d_ros.scene.frame import Frame
from find3d_ros.streams.headers import SECOND, stamp_of
from find3d_ros.streams.images import decode_color, decode_depth
from find3d_ros.streams.lens import read_lens
from find3d_ros.streams.locator import Locator, Placement
from find3d_ros.streams.pairing import Pairing
from find3d_ros.streams.settings import CameraConfig
from find3d_ros.streams.track import NoTransform
from find3d_ros.streams.transforms import TransformTree


class Intake:
    """Images wait, undecoded and in bounded queues, for their partner and then for their own pose."""

    def __init__(
        self, config: CameraConfig, tree: TransformTree, world_frame: str = "", name: str = "camera"
    ) -> None:
        self.config = config.resolved()
        self.topics = config.topics(name)
        self.locator = Locator(self.config, tree, world_frame, self.topics["pose"])
        self.counts: Counter[str] = Counter()
        """Messages per input, and `pairs`, `frames` and `refused`."""
        self._pairing = Pairing(config.max_skew, config.queue_size)
        self._pairs: deque[tuple[Any, Any]] = deque(maxlen=config.queue_size)
        self._infos: dict[str, Any] = {}
        self._obstacle = ""

    def add(self, kind: str, message: Any) -> None:
        """Take a message of one of the inputs that `topics` names."""
        self.counts[kind] += 1
        if kind == "pose":
            self.locator.add_pose(message)
        elif kind.endswith("_info"):
            self._infos[kind] = message
        elif stamp_of(message) == 0:
            self.refuse(f"Images on {self.topics[kind]} have no stamp, so no pose can be matched to them.")
        elif pair := self._pairing.add(kind, message):
            self.counts["pairs"] += 1
            self._pairs.append(pair)

    def frames(self) -> Iterator[tuple[int, Frame]]:
        """The frames that are complete by now, oldest first, each with its colour image's exact stamp."""
        if len(self._infos) < 2:
            return
        for pair in list(self._pairs):
            try:
                placement = self.locator.locate(*pair)
            except NoTransform as error:
                self._obstacle = str(error)
                continue
            # Poses arrive in order too, so earlier pairs will never get theirs.
            while self._pairs.popleft() is not pair:
                pass
            try:
                frame = self._frame(*pair, placement)
            except InvalidData as error:
                self.refuse(str(error))
                continue
            self.counts["frames"] += 1
            self._obstacle = ""
            yield stamp_of(pair[0]), frame

    def needs(self, kind: str) -> bool:
        return kind != "pose" or bool(self.config.pose_topic)

    def problem(self) -> str:
        """What keeps the newest messages from becoming a frame; empty if nothing does."""
        needed = {topic: self.counts[kind] for kind, topic in self.topics.items() if self.needs(kind)}
        if silent := [topic for topic, count in needed.items() if not count]:
            heard = ", ".join(f"{count} on {topic}" for topic, count in needed.items() if count)
            return f"No message on {', '.join(silent)}" + (f"; {heard}." if heard else ".")
        if not self._obstacle and (skew := self._pairing.skew()) is not None:
            return (
                f"Colour and depth do not pair up: the newest depth stamp is {skew:+.3f} s from the newest "
                f"colour stamp, and max_skew is {self.config.max_skew} s. Synchronise them in the driver."
            )
        return self._obstacle

    def refuse(self, reason: str) -> None:
        self.counts["refused"] += 1
        self._obstacle = reason

    def _frame(self, color: Any, depth: Any, placement: Placement) -> Frame:
        pixels, camera = self._undistorted("color", color)
        metres, depth_camera = self._undistorted("depth", depth)
        return Frame(stamp_of(color) / SECOND, pixels, metres, camera, depth_camera, *placement)

    def _undistorted(self, kind: str, message: Any) -> tuple[np.ndarray, Camera]:
        try:
            lens = read_lens(self._infos[f"{kind}_info"], getattr(self.config, f"{kind}_geometry") != "raw")
            if kind == "color":
                return lens.undistort(decode_color(message), cv2.INTER_LINEAR), lens.camera
            # Blending depths across an edge would invent a surface.
            depth = decode_depth(message, self.config.depth_scale)
            return lens.undistort(depth, cv2.INTER_NEAREST), lens.camera
        except InvalidData as error:
            raise InvalidData(f"{self.topics[kind]}: {error}") from error
