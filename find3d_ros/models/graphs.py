"""CUDA graphs. On one small image a fast GPU spends most of its time waiting for Python to launch kernels."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

MAX_GRAPHS = 24


@dataclass(frozen=True)
class _Recording:
    graph: torch.cuda.CUDAGraph
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]


class Graphed:
    """A function of tensors that is recorded the second time it sees their shapes, and replayed from then on.

    The function may depend on its inputs' shapes, but not on their values. Off CUDA it is simply called.
    """

    def __init__(self, function: Callable[..., Sequence[Tensor]]) -> None:
        self._function = function
        self._seen: set[tuple[torch.Size, ...]] = set()
        self._recordings: dict[tuple[torch.Size, ...], _Recording | None] = {}

    def __call__(self, *inputs: Tensor) -> Sequence[Tensor]:
        shapes = tuple(tensor.shape for tensor in inputs)
        if inputs[0].is_cuda and shapes not in self._recordings and len(self._recordings) < MAX_GRAPHS:
            if shapes in self._seen:
                self._recordings[shapes] = self._record(inputs)
            self._seen.add(shapes)
        recording = self._recordings.get(shapes)
        if recording is None:
            return self._function(*inputs)
        for fixed, given in zip(recording.inputs, inputs, strict=True):
            fixed.copy_(given)
        recording.graph.replay()
        return [output.clone() for output in recording.outputs]

    def _record(self, inputs: Sequence[Tensor]) -> _Recording | None:
        graph, fixed = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
        # Replays take turns and their outputs are copied, so all graphs can work in the same memory.
        pool = next((each.graph.pool() for each in self._recordings.values() if each), None)
        try:
            with (
                torch.cuda.device(inputs[0].device),
                torch.cuda.graph(graph, pool, capture_error_mode="thread_local"),
            ):
                return _Recording(graph, fixed, self._function(*fixed))
        except RuntimeError as error:  # Another release of transformers may wait for the device in there.
            logging.getLogger(__name__).warning("Running without a CUDA graph: %s", error)
            return None
