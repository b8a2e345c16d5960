"""The training loop, on Accelerate: one process, or one for each GPU of several machines."""

import io
import math
import zlib
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from rich.console import Console
from rich.progress import track
from safetensors.torch import save
from torch.utils.tensorboard import SummaryWriter

from find3d_ros.errors import InvalidData, InvalidRequest, ModelError
from find3d_ros.parts.network.attention import HEAD_WIDTH
from find3d_ros.parts.network.checkpoint import WEIGHTS_FILE, load_checkpoint
from find3d_ros.parts.network.model import Find3D
from find3d_ros.training.batches import Batch, Batches, prefetched
from find3d_ros.training.dataset import list_examples, split
from find3d_ros.training.folders import claimed, write_whole
from find3d_ros.training.loss import Objective
from find3d_ros.training.settings import TrainConfig

RECORD, STATE = "run.json", "state.pth"
LOADER_THREADS = 4


class Trainer:
    def __init__(self, dataset: Path, config: TrainConfig, cpu: bool = False) -> None:
        self.config = config
        training, validation = split(list_examples(dataset), config.validation_share)
        self.accelerator = engine = Accelerator(cpu=cpu, mixed_precision=_precision(config, cpu))
        self.training, self.validation = (
            Batches(paths, config, engine.device, engine.process_index, engine.num_processes)
            for paths in (training, validation)
        )
        if self.training.size < engine.num_processes:
            raise InvalidRequest(
                f"A step holds {self.training.size} of {len(training)} training objects, and needs at least "
                f"{engine.num_processes}. Label more objects, raise batch_size or lower validation_share."
            )
        self.steps = config.epochs * self.training.per_epoch
        self.network = _initial_network(config).to(engine.device)
        adam = torch.optim.Adam(self.network.parameters(), config.learning_rate, fused=True)
        self.objective, self.optimizer = engine.prepare(Objective(self.network, config.cell_weight), adam)
        # cuDNN compiles its attention anew for each size of window, and hardly two are equal.
        torch.backends.cuda.enable_cudnn_sdp(False)

    def run(self, folder: Path, save_every: int) -> None:
        """Train to the end, from the last state in `folder` if it has one."""
        engine = self.accelerator
        console = Console(stderr=True, quiet=not engine.is_main_process, highlight=False)
        with ExitStack() as stack:
            if engine.is_main_process:
                stack.enter_context(claimed(folder / RECORD, self._record(), folder / WEIGHTS_FILE))
            engine.wait_for_everyone()
            steps = range(self._resume(folder / STATE), self.steps)
            if engine.is_main_process:
                curves = stack.enter_context(SummaryWriter(folder / "curves", purge_step=steps.start + 1))
            console.print(
                f"{len(self.training.paths)} objects to train on, {self.training.size} a step, and "
                f"{len(self.validation.paths)} to validate. {steps.start} of {self.steps} steps are done."
            )
            batches = prefetched(self.training.at, steps, LOADER_THREADS)
            for step, batch in zip(track(steps, "Training", console=console), batches, strict=True):
                figures, done = {"loss": self.step(step, batch), "learning_rate": self.rate(step)}, step + 1
                if done % save_every == 0 or done == self.steps:
                    figures |= self._validate()
                    self._save(folder, done)
                    console.print(f"Step {done}:", ", ".join(f"{k} {v:.3g}" for k, v in figures.items()))
                if engine.is_main_process:
                    for name, value in figures.items():
                        curves.add_scalar(name, value, done)

    def step(self, step: int, batch: Batch) -> float:
        """Update the weights, and return the loss from before."""
        key = [self.config.seed, step, self.accelerator.process_index]
        torch.manual_seed(np.random.SeedSequence(key).generate_state(1)[0])
        self.optimizer.param_groups[0]["lr"] = self.rate(step)
        self.optimizer.zero_grad()
        loss = self.objective.train()(batch)
        self.accelerator.backward(loss)
        if not math.isfinite(value := loss.item()):
            raise ModelError(f"The loss of step {step + 1} is {value}. Try a lower learning_rate.")
        self.optimizer.step()
        return value

    def rate(self, step: int) -> float:
        first, last = self.config.learning_rate, self.config.final_rate
        return last + (first - last) * (1 + math.cos(math.pi * step / self.steps)) / 2

    @torch.no_grad()
    def _validate(self) -> dict[str, float]:
        if self.validation.size < self.accelerator.num_processes:
            return {}
        batches = prefetched(self.validation.at, range(self.validation.per_epoch), LOADER_THREADS)
        return {"validation_loss": float(np.mean([self.objective.eval()(each).item() for each in batches]))}

    def _record(self) -> dict[str, object]:
        names = "/".join(path.name for path in self.training.paths)
        objects = f"{len(self.training.paths)} with checksum {zlib.crc32(names.encode()):08x}"
        return {**asdict(self.config), "precision": self.accelerator.mixed_precision, "objects": objects}

    def _save(self, folder: Path, steps: int) -> None:
        if not self.accelerator.is_main_process:
            return
        weights, scaler, file = self.network.state_dict(), self.accelerator.scaler, io.BytesIO()
        state = {"steps": steps, "model_state_dict": weights, "optimizer": self.optimizer.state_dict()}
        torch.save({**state, "scaler": scaler.state_dict() if scaler else {}}, file)
        # The state goes last: once it says that a step is done, the weights of that step are there.
        write_whole(folder / WEIGHTS_FILE, save(weights))
        write_whole(folder / STATE, file.getvalue())

    def _resume(self, path: Path) -> int:
        """The number of steps done."""
        if not path.exists():
            return 0
        try:
            state = torch.load(path, "cpu", weights_only=True)
            self.network.load_state_dict(state["model_state_dict"])
            self.optimizer.load_state_dict(state["optimizer"])
        except Exception as error:  # torch raises whatever a damaged file runs it into.
            raise InvalidData(f"{path} is damaged. Start a new run with --init {path.parent}.") from error
        if self.accelerator.scaler:
            self.accelerator.scaler.load_state_dict(state["scaler"])
        return int(state["steps"])


def _initial_network(config: TrainConfig) -> Find3D:
    if config.max_width % HEAD_WIDTH:
        raise InvalidRequest(f"max_width is {config.max_width}; use a multiple of {HEAD_WIDTH}.")
    torch.manual_seed(config.seed)
    if not config.init:
        return Find3D(config.drop_path, config.max_width)
    trained = load_checkpoint(config.init)
    network = Find3D(config.drop_path, trained.max_width)
    network.load_state_dict(trained.state_dict())
    return network


def _precision(config: TrainConfig, cpu: bool) -> str:
    if config.precision != "auto":
        return config.precision
    if cpu or not torch.cuda.is_available():
        return "no"
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
