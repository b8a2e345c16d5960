"""Where and in what precision models run, and how they are loaded."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
import torch
from huggingface_hub import utils as hub

from find3d_ros.errors import InvalidRequest, ModelError, first_line
from find3d_ros.models.hub import cache_first

T = TypeVar("T")
U = TypeVar("U")
_THREADS = ThreadPoolExecutor(8, "find3d-prepare")


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    dtype: torch.dtype
    int8: bool = False
    """Whether the wide linear layers of float32 image models run in 8-bit integers."""

    @classmethod
    def choose(cls, device: str = "auto", int8: bool = False) -> "Runtime":
        """CUDA in float16 when present; else the CPU, in bfloat16 where it has instructions for that.

        `int8` is for the other x86 CPUs. Beside bfloat16 it would gain only a fifth.
        """
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            chosen = torch.empty(0, device=device).device
        except (RuntimeError, AssertionError) as error:
            raise InvalidRequest(f"Cannot use the device {device!r} ({error}). Try auto or cpu.") from error
        if chosen.type != "cpu":
            return cls(chosen, torch.float16)
        if _capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported():
            return cls(chosen, torch.bfloat16)
        return cls(chosen, torch.float32, int8 and has_onednn(chosen))

    def __str__(self) -> str:
        name = f" ({torch.cuda.get_device_name(self.device)})" if self.device.type == "cuda" else ""
        return f"{self.device}{name} in {'int8' if self.int8 else str(self.dtype).removeprefix('torch.')}"

    @property
    def batch_size(self) -> int:
        """Images per forward pass. On a CPU, batches only spill out of the cache."""
        return 1 if self.device.type == "cpu" else 16

    def batches(self, items: Sequence[T]) -> Iterator[Sequence[T]]:
        return (items[start : start + self.batch_size] for start in range(0, len(items), self.batch_size))

    def map(self, function: Callable[[T], U], batch: Sequence[T]) -> list[U]:
        """Prepare a batch on several threads, so that decoding and resizing do not starve a GPU."""
        return list(_THREADS.map(function, batch) if len(batch) > 1 else map(function, batch))

    def pixels(
        self, images: Sequence[np.ndarray], mean: Sequence[float], std: Sequence[float]
    ) -> torch.Tensor:
        """Equally sized (H, W, 3) uint8 images as a normalised (N, 3, H, W) tensor on the device."""
        batch = torch.from_numpy(np.stack(images)).to(self.device).float()
        low, spread = 255 * torch.tensor([mean, std], device=self.device)
        return batch.sub_(low).div_(spread).to(self.dtype).permute(0, 3, 1, 2)


def has_onednn(device: torch.device) -> bool:
    return (
        device.type == "cpu" and _capability() in ("AVX2", "AVX512") and torch.backends.mkldnn.is_available()
    )


def _capability() -> str:
    """The CPU's instruction set, unless ATEN_CPU_CAPABILITY caps it."""
    return torch.backends.cpu.get_cpu_capability()


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Resample without aliasing when shrinking, and without blur when enlarging."""
    shrinks = width * height < image.shape[0] * image.shape[1]
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


@contextmanager
def _quiet() -> Iterator[None]:
    """No bar for reading weights, and no warnings that a user cannot act on. Download bars stay."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    has_bars = logging.is_progress_bar_enabled() and not hub.are_progress_bars_disabled()
    logging.set_verbosity_error()
    if has_bars:
        logging.disable_progress_bar()  # It turns off the hub's as well.
        hub.enable_progress_bars()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def check_transformers() -> None:
    """transformers turns its models off beside a torch that it finds too old, and pip cannot know."""
    import transformers

    if not transformers.is_torch_available():
        raise ModelError(
            f"transformers {transformers.__version__} does not accept torch {torch.__version__}. "
            "Upgrade torch, or run `pip install 'transformers<5.1'`."
        )


def from_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained` on a hub name or a folder, without remote code."""

    def load() -> Any:
        loaded = loader.from_pretrained(name, trust_remote_code=False, **options)
        # Without its files, a tokenizer loads as one that knows no word.
        tokenizer = getattr(loaded, "tokenizer", loaded)
        if hasattr(tokenizer, "get_added_vocab") and len(tokenizer) <= len(tokenizer.get_added_vocab()) + 1:
            raise OSError("Its tokenizer's vocabulary is missing.")
        return loaded

    check_transformers()
    try:
        with _quiet():
            is_folder = Path(name).is_absolute() or Path(name).exists()
            return load() if is_folder else cache_first(f"{loader.__name__} of {name}", load)
    except (OSError, ValueError, ImportError) as error:
        raise ModelError(
            f"Cannot load the model {name!r}. Check the name and the network, or fetch it elsewhere with "
            f"`hf download {name} --local-dir DIR` and name that folder instead. Cause: {first_line(error)}"
        ) from error
