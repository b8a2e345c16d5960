import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from parts.conftest import GOLDEN, chair, golden, golden_weights, mallet, network  # noqa: F401
from scipy.special import log_softmax
from training import one_rank

from find3d_ros.parts.network.checkpoint import load_checkpoint
from find3d_ros.parts.network.convolution import Table
from find3d_ros.parts.network.layout import plan, shuffled_orders
from find3d_ros.parts.network.model import Find3D
from find3d_ros.training.batches import Batch, Prepared
from find3d_ros.training.layout import MirroredTable, for_training
from find3d_ros.training.loss import Objective


def test_loss_is_the_authors(network, golden):  # noqa: F811
    prepared = Prepared(*(golden[key] for key in ("grid_coord", "feat", "loss_masks", "queries")))
    batch = Batch.of([prepared], torch.device("cpu"))
    assert Objective(network)(batch).item() == pytest.approx(golden["loss"], rel=2e-5)


def test_cell_loss_is_that_of_a_querys_chances_in_a_padded_batch(mallet):  # noqa: F811
    whole = Prepared(*(mallet[key] for key in ("grid_coord", "feat", "loss_masks", "queries")))
    objects = [
        whole,
        Prepared(whole.cells[:300], whole.features[:300], whole.masks[:2, :300], whole.texts[:2]),
    ]
    model, expected = Find3D(max_width=64).eval().requires_grad_(False), []
    for cells, features, masks, texts in objects:
        logits = model(cells, features).numpy() @ texts.T / 0.07
        surprise = -log_softmax(np.pad(logits, ((0, 0), (1, 0))), axis=1)[:, 1:].T
        parts = [
            (row[mask > 0].mean(), mask.sum() ** 0.5)
            for row, mask in zip(surprise, masks, strict=True)
            if mask.any()
        ]
        expected.append(np.average([mean for mean, _ in parts], weights=[weight for _, weight in parts]))
    batch = Batch.of(objects, torch.device("cpu"))
    added = Objective(model, cell_weight=2)(batch) - Objective(model)(batch)
    assert added.item() == pytest.approx(2 * np.mean(expected), rel=1e-4)


def test_two_ranks_equal_one(dataset):
    """The ranks hold three objects and two, and unequal numbers of masks."""
    common = {
        "WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": "lo",
        "OMP_NUM_THREADS": "1",
    }
    ranks = [
        subprocess.Popen(
            [sys.executable, Path(one_rank.__file__), dataset, rank],
            env=os.environ | common | {"RANK": rank, "LOCAL_RANK": rank},
        )
        for rank in "01"
    ]
    try:
        alone = one_rank.loss_and_gradients(dataset)
        assert [rank.wait(600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    for rank in "01":
        shared = torch.load(dataset / f"rank-{rank}.pt")
        errors = {key: ((shared[key] - alone[key]).norm() / alone[key].norm()).item() for key in alone}
        print(f"Relative error of the loss {errors['loss']:.1e}, of any gradient {max(errors.values()):.1e}")
        assert all(error < 1e-4 for error in errors.values())
    assert load_checkpoint(dataset / "run").max_width == 64


def test_batched_windows_change_no_feature(chair, mallet):  # noqa: F811
    """Clouds above and below one window, in shuffled orders."""
    clouds = (mallet, chair, mallet)
    layout = plan([cloud["grid_coord"] for cloud in clouds], orders=shuffled_orders(np.random.default_rng(1)))
    features = torch.from_numpy(np.vstack([cloud["feat"] for cloud in clouds]))
    extractor, batched = Find3D(max_width=64).extractor.eval().requires_grad_(False), for_training(layout)
    assert len(batched.levels[0].windows) < len(layout.levels[0].windows)
    torch.testing.assert_close(extractor(features, batched), extractor(features, layout))


@pytest.mark.parametrize("size", [3, 5])
def test_mirrored_convolution_has_autograds_gradients(size):
    cells = np.argwhere(np.random.default_rng(0).random((5, 5, 5)) < 0.4)
    rows_by_cell = {tuple(cell): row for row, cell in enumerate(cells)}
    taps = np.argwhere(np.ones((size,) * 3)) - size // 2
    rows = np.array([[rows_by_cell.get(tuple(cell + tap), len(cells)) for tap in taps] for cell in cells])
    inputs = [
        torch.randn(shape, dtype=float, requires_grad=True) for shape in ((len(cells), 3), (4, size**3, 3))
    ]
    ours, plain = (
        kind(torch.from_numpy(rows)).convolve(*inputs).sin().sum() for kind in (MirroredTable, Table)
    )
    torch.testing.assert_close(torch.autograd.grad(ours, inputs), torch.autograd.grad(plain, inputs))
