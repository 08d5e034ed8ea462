"""Fit each task's probabilities to held-out rows."""

from dataclasses import replace

import numpy as np
import torch

from moodvane_models.config import Task
from moodvane_models.inference import calibrated
from moodvane_models.training.losses import cross_entropy


def calibrate(task: Task, logits: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None) -> Task:
    """The task with the scale, shift and confusion that fit these rows: one temperature and a shift per class if it
    is exclusive, and Platt scaling per label if not. A weak prior keeps a few rows from giving extreme values."""
    values, wanted = torch.tensor(logits, dtype=torch.float64), torch.tensor(targets, dtype=torch.float64)
    row_weights = torch.from_numpy(np.ones(len(logits)) if weights is None else weights / weights.mean())
    count = len(task.labels)
    log_scale = torch.zeros(1 if task.exclusive else count, dtype=torch.float64, requires_grad=True)
    shift = torch.zeros(count, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([log_scale, shift], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        fit = cross_entropy(values * log_scale.exp() + shift, wanted, task.exclusive) @ row_weights
        total = (fit + log_scale.square().sum() + shift.square().sum()) / len(values)
        total.backward()
        return total

    optimiser.step(loss)
    task = replace(task, scale=tuple(log_scale.exp().expand(count).tolist()), shift=tuple(shift.tolist()))
    return with_confusion(task, logits, targets)


def with_confusion(task: Task, logits: np.ndarray, targets: np.ndarray) -> Task:
    """Record the mean probabilities by true class. A class with no rows is taken to be predicted perfectly."""
    probabilities = calibrated(logits, task).astype(float)
    if task.exclusive:
        truth = np.nan_to_num(targets).T  # [true class, rows]
        sums, counts, perfect = truth @ probabilities, truth.sum(axis=1, keepdims=True), np.eye(len(truth))
    else:
        truth = np.stack([targets < 0.5, targets >= 0.5])  # [absent or present, rows, label]
        sums, counts, perfect = (truth * probabilities).sum(axis=1), truth.sum(axis=1), np.array([[0.0], [1.0]])
    means = np.where(counts > 0, sums / np.maximum(counts, 1e-9), perfect)
    return replace(task, confusion=tuple(map(tuple, means.round(5).tolist())))
