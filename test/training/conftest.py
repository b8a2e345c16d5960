import numpy as np
import pytest
import torch
from accelerate.state import AcceleratorState
from training.stand_ins import Words

from find3d_ros.parts.shape import Shape
from find3d_ros.training.dataset import RECORD, Example, example_path
from find3d_ros.training.folders import write_whole


@pytest.fixture(autouse=True)
def fresh_state():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # Sums in another order would differ in their last bits.
    yield
    torch.set_num_threads(threads)
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture(scope="session")
def words():
    return Words()


@pytest.fixture(scope="session")
def wand(words):
    """Makes a thin blue stick with a red tip, which fills few cells. More `names` give more masks."""

    def make(seed, names=("tip", "shaft")):
        rng = np.random.default_rng(seed)
        points = rng.uniform(size=(200, 3)) * (1, 0.02, 0.02)
        tip = points[:, 0] < rng.uniform(0.3, 0.6)
        colors, normals = np.where(tip[:, None], (220, 30, 30), (30, 30, 220)), rng.normal(size=(200, 3))
        masks = np.array([tip, ~tip, np.zeros(200, bool)])[: len(names)]
        texts = np.stack([words.texts(names)] * 2)
        return Example("wand", Shape.from_arrays(points, colors, normals), names, masks, texts)

    return make


@pytest.fixture
def dataset(tmp_path, wand):
    """Five wands, of which one has a third, empty mask."""
    folder = tmp_path / "dataset"
    write_whole(folder / RECORD, b"{}")
    for seed in range(5):
        example = wand(seed) if seed else wand(seed, ("tip", "shaft", "star"))
        write_whole(example_path(folder, f"wand-{seed}"), example.to_bytes())
    return folder
