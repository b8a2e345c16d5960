"""One rank's first step, with batch statistics fixed and no stochastic depth. test_loss.py starts two."""

import sys
from pathlib import Path

import torch

from find3d_ros.training.settings import TrainConfig
from find3d_ros.training.trainer import Trainer


def loss_and_gradients(dataset):
    trainer = Trainer(dataset, TrainConfig(max_width=64, validation_share=0, cell_weight=1), cpu=True)
    loss = trainer.objective.eval()(trainer.training.at(0))
    trainer.accelerator.backward(loss)
    return {"loss": loss.detach(), **{name: p.grad for name, p in trainer.network.named_parameters()}}


if __name__ == "__main__":
    dataset, rank = Path(sys.argv[1]), int(sys.argv[2])
    torch.distributed.init_process_group("gloo", (dataset / "meeting").as_uri(), rank=rank, world_size=2)
    torch.save(loss_and_gradients(dataset), dataset / f"rank-{rank}.pt")
    config = TrainConfig(max_width=64, validation_share=0, epochs=2)
    Trainer(dataset, config, cpu=True).run(dataset / "run", save_every=1)
    torch.distributed.destroy_process_group()
