"""Find3D's contrastive loss between masks and their names, over the batches of all ranks."""

import torch
import torch.nn.functional as F
from accelerate import PartialState
from accelerate.utils import gather, reduce
from torch import Tensor, nn

from find3d_ros.parts.network.model import Find3D
from find3d_ros.training.batches import Batch

NEVER = -1e9


class Objective(nn.Module):
    """A batch to its loss. Every rank gets the loss of the whole step."""

    def __init__(self, network: Find3D, cell_weight: float = 0) -> None:
        super().__init__()
        self.network, self._cell_weight = network, cell_weight

    def forward(self, batch: Batch) -> Tensor:
        network, named = self.network, batch.texts.any(dim=2)
        encoded = network.encode(batch.layout, batch.features).float()
        with torch.autocast(encoded.device.type, enabled=False):
            encoded = encoded.index_select(0, batch.rows.flatten()).unflatten(0, batch.rows.shape)
            masks = batch.masks.float()
            sizes = masks.sum(dim=2, keepdim=True)
            # The last layer is linear, so it can follow the mean: once per mask instead of once per cell.
            means = network.fc4(masks @ encoded / sizes.clamp(min=1)) * (sizes > 0)
            rows = _from_all_ranks(torch.cat([means, batch.texts, sizes], dim=2)[named])
            means, texts = rows[:, :-1].chunk(2, dim=1)
            loss = contrastive_loss(means, texts, rows[:, -1] > 0, network.ln_logit_scale)
            if not self._cell_weight:
                return loss
            scores = batch.texts @ network.fc4.weight @ encoded.mT + batch.texts @ network.fc4.bias[:, None]
            logits = (scores * network.ln_logit_scale.exp()).masked_fill(~named[..., None], NEVER)
            return loss + self._cell_weight * _from_all_ranks(cell_losses(logits, masks)[:, None]).mean()


def contrastive_loss(means: Tensor, texts: Tensor, filled: Tensor, ln_scale: Tensor) -> Tensor:
    """Cross-entropy from (M, D) masks to (M, D) names and back. Masks not `filled` are negatives only."""
    logits = means @ texts.T * ln_scale.exp()
    pairs = torch.arange(len(logits), device=logits.device)
    terms = (
        torch.stack([F.cross_entropy(way, pairs, reduction="none") for way in (logits, logits.T)]) * filled
    )
    return (terms.sum(dim=1) / (terms > 0).sum(dim=1).clamp(min=1)).mean()


def cell_losses(logits: Tensor, masks: Tensor) -> Tensor:
    """(B,) cross-entropy of the choice that a query makes at each cell, between the names and a constant 0.

    It is not the authors'. Both inputs are (B, M, V). A mask counts as the square root of its size.
    """
    chances = F.pad(logits, (0, 0, 1, 0)).log_softmax(dim=1)[:, 1:]
    weights = masks / masks.sum(dim=2, keepdim=True).clamp(min=1).sqrt()
    return -(weights * chances).sum(dim=(1, 2)) / weights.sum(dim=(1, 2)).clamp(min=1)


def _from_all_ranks(rows: Tensor) -> Tensor:
    """The rows of every rank, in rank order, with a gradient for this rank's own."""
    state = PartialState()
    if state.num_processes == 1:
        return rows
    counts, rank = gather(torch.tensor([len(rows)], device=rows.device)).tolist(), state.process_index
    own = F.pad(rows, (0, 0, sum(counts[:rank]), sum(counts[rank + 1 :])))
    # The ranks' gradients should add up, but DDP averages them.
    return reduce(own.detach(), "sum") + state.num_processes * (own - own.detach())
