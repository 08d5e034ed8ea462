"""The training loop: epochs, the best weights on dev, early stopping and resuming."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from moodvane_models.config import SENTENCE_END, UNKNOWN, Task
from moodvane_models.inference import logits_of
from moodvane_models.networks.base import Network
from moodvane_models.tokens import Tokens, training_batches
from moodvane_models.training.adversarial import nudged_embeddings
from moodvane_models.training.losses import LOSSES, cross_entropy
from moodvane_models.training.optimiser import Optimiser, TrainingConfig


@dataclass
class Examples:
    tokens: Tokens
    targets: dict[str, np.ndarray]  # task -> float32 [rows, labels]; see losses.py for NaN
    weights: np.ndarray | None = None


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int
    epoch: int
    loss: float
    dev_score: float | None = None  # at the end of an epoch


def train(
    network: Network,
    tasks: dict[str, Task],
    source: Examples | Callable[[np.random.Generator], Examples],
    dev: Examples | None,
    config: TrainingConfig,
    checkpoint: Path | None = None,
    report: Callable[[Progress], None] = lambda progress: None,
) -> None:
    """Train in place, ending on the best epoch on `dev`, or the last. Resumes from `checkpoint` if that file exists.

    A callable `source` draws each epoch's examples afresh, the same number every time.
    """
    examples = source(np.random.default_rng(config.seed)) if callable(source) else source
    per_epoch = math.ceil(len(examples.tokens) / config.batch_size)
    optimiser = Optimiser(network, config, per_epoch * config.epochs)
    scores: list[float] = []
    best: dict[str, Tensor] = {}
    if checkpoint and checkpoint.exists():
        saved = load_file(checkpoint)
        network.load_state_dict(_section(saved, "now."))
        optimiser.restore(_section(saved, "adam."))
        best, scores = _section(saved, "best."), saved["scores"].tolist()

    for epoch in range(len(scores), config.epochs):
        if scores and epoch - 1 - int(np.argmax(scores)) >= config.patience:
            break
        random = np.random.default_rng([config.seed, epoch])  # seeded by epoch, so a resumed run is the same run
        torch.manual_seed(int(random.integers(2**31)))
        examples = source(random) if callable(source) and epoch else examples
        weights = _row_weights(examples, tasks, config.balance)
        network.train()
        total = 0.0
        for done, rows in enumerate(training_batches(examples.tokens.lengths, config.batch_size, random), 1):
            total += _backward(network, tasks, examples, rows, weights[rows], config)
            optimiser.step(epoch * per_epoch + done - 1)
            report(Progress(epoch * per_epoch + done, optimiser.steps, epoch + 1, total / done))
        network.eval()
        scores.append(dev_score(network, tasks, dev) if dev else float(epoch))
        if scores[-1] == max(scores):
            best = {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}
        if checkpoint:
            _save(checkpoint, scores, now=network.state_dict(), best=best, adam=optimiser.tensors())
        if dev:
            report(Progress((epoch + 1) * per_epoch, optimiser.steps, epoch + 1, total / per_epoch, scores[-1]))
    network.load_state_dict(best)
    network.eval()


def dev_score(network: Network, tasks: dict[str, Task], dev: Examples) -> float:
    """Minus the log loss at the best of a few temperatures: steadier than accuracy, and blind to overconfidence,
    which calibration removes afterwards."""
    score = 0.0
    for name, logits in logits_of(network, dev.tokens).items():
        if name in dev.targets:
            values, targets = torch.from_numpy(logits), torch.tensor(dev.targets[name])
            losses = (cross_entropy(values * 1.2**k, targets, tasks[name].exclusive).mean() for k in range(-9, 10))
            score -= float(min(losses))
    return score


def _backward(
    network: Network,
    tasks: dict[str, Task],
    examples: Examples,
    rows: np.ndarray,
    weights: np.ndarray,
    config: TrainingConfig,
) -> float:
    """Add one batch's gradients to the network's, and return its loss."""
    device = next(network.parameters()).device
    ids, lengths, row_weights = (torch.from_numpy(x).to(device) for x in (*examples.tokens.padded(rows), weights))
    targets = {name: torch.from_numpy(values[rows]).to(device) for name, values in examples.targets.items()}
    if config.word_dropout:
        ids = ids.masked_fill(
            (torch.rand(ids.shape, device=device) < config.word_dropout) & (ids > SENTENCE_END), UNKNOWN
        )
    mixed = torch.cuda.is_bf16_supported() if device.type == "cuda" else config.bfloat16

    def loss() -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            logits = network(ids, lengths).logits
        losses = [LOSSES[config.loss](logits[name].float(), targets[name], tasks[name].exclusive) for name in targets]
        value = (torch.stack(losses) * row_weights).sum() / config.batch_size
        if config.head_l2:  # weighed against the batch's summed loss
            heads = [weight for name, weight in network.named_parameters() if name.startswith("heads.")]
            value = value + config.head_l2 * sum(weight.square().sum() for weight in heads) / 2 / config.batch_size
        return value

    with nudged_embeddings(network, config.adversarial) as nudge:
        clean = loss()
        clean.backward()
        if nudge():
            loss().backward()
    return clean.item()


def _row_weights(examples: Examples, tasks: dict[str, Task], balance: float) -> np.ndarray:
    weights = np.ones(len(examples.tokens)) if examples.weights is None else examples.weights.astype(float)
    for name, targets in examples.targets.items():
        known = np.nan_to_num(targets)
        by_label = known * np.maximum(known.mean(axis=0), 1e-3) ** -balance
        if balance and tasks[name].exclusive:
            weights *= np.where(known.any(axis=1), by_label.sum(axis=1), 1)
        elif balance:  # a row counts as its rarest label does
            weights *= by_label.max(axis=1).clip(min=1)
    return (weights / weights.mean()).astype(np.float32)


def _section(saved: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in saved.items() if name.startswith(prefix)}


def _save(path: Path, scores: list[float], **sections: dict[str, Tensor]) -> None:
    tensors = {f"{key}.{name}": value.cpu() for key, section in sections.items() for name, value in section.items()}
    partial = path.with_suffix(".partial")
    save_file({**tensors, "scores": torch.tensor(scores, dtype=torch.float64)}, partial)
    partial.replace(path)
