"""Losses over soft targets in which NaN means "not known".

For an exclusive task, a NaN label is left out of the softmax: a row from a two-class set then weighs negative against
positive and says nothing about neutral. For other tasks, a NaN label adds no loss.
"""

import torch
from torch import Tensor
from torch.nn import functional


def cross_entropy(logits: Tensor, targets: Tensor, exclusive: bool) -> Tensor:
    """The loss of each row, [B]."""
    unknown, targets = targets.isnan(), targets.nan_to_num()
    if exclusive:
        return -(targets * logits.masked_fill(unknown, -1e4).log_softmax(dim=1)).sum(dim=1)
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return losses.masked_fill(unknown, 0).sum(dim=1)


def margin(logits: Tensor, targets: Tensor, exclusive: bool) -> Tensor:
    """The capsule loss of each row: a true class's length should pass 0.9, and any other stay under 0.1."""
    unknown, targets, lengths = targets.isnan(), targets.nan_to_num(), torch.sigmoid(logits)
    losses = targets * (0.9 - lengths).relu() ** 2 + 0.5 * (1 - targets) * (lengths - 0.1).relu() ** 2
    return losses.masked_fill(unknown, 0).sum(dim=1)


LOSSES = {"cross-entropy": cross_entropy, "margin": margin}
