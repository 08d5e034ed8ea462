"""Scoring many texts: batches of like length, sized by their tokens."""

import numpy as np
import torch

from moodvane_models.config import Task
from moodvane_models.networks.base import Network, Output
from moodvane_models.tokens import Tokens, scoring_batches

CPU_TOKENS = 4096  # a batch's states then stay in the core's cache
CUDA_TOKENS = 262_144


def probabilities_of(network: Network, tasks: dict[str, Task], tokens: Tokens) -> dict[str, np.ndarray]:
    """Calibrated float32 [texts, labels] for each task, in the order of the texts."""
    if not len(tokens):
        return {name: np.zeros((0, len(task.labels)), np.float32) for name, task in tasks.items()}
    return {name: calibrated(logits, tasks[name]) for name, logits in logits_of(network, tokens).items()}


def calibrated(logits: np.ndarray, task: Task) -> np.ndarray:
    values = torch.from_numpy(logits)
    if task.scale and task.shift:
        values = values * torch.tensor(task.scale) + torch.tensor(task.shift)
    return (values.softmax(dim=1) if task.exclusive else values.sigmoid()).numpy()


def logits_of(network: Network, tokens: Tokens, max_tokens: int | None = None) -> dict[str, np.ndarray]:
    """Logits in the order of the texts. After running out of GPU memory it starts again with batches half the size."""
    max_tokens = max_tokens or (CUDA_TOKENS if next(network.parameters()).is_cuda else CPU_TOKENS)
    while True:
        batches = list(scoring_batches(tokens.lengths, max_tokens))
        try:
            # Results stay on the device until the end, so the next batch is padded while a GPU works on this one.
            results = [run_batch(network, tokens, rows).logits for rows in batches]
            break
        except torch.OutOfMemoryError:
            if max_tokens <= tokens.lengths.max():
                raise
            max_tokens //= 2
    places = np.argsort(np.concatenate(batches))
    return {name: torch.cat([result[name] for result in results]).float().cpu().numpy()[places] for name in results[0]}


@torch.no_grad()
def run_batch(network: Network, tokens: Tokens, rows: np.ndarray) -> Output:
    device = next(network.parameters()).device
    ids, lengths = map(torch.from_numpy, tokens.padded(rows))
    if device.type != "cuda":
        return network(ids, lengths)
    with torch.autocast("cuda", torch.float16):
        return network(*(values.pin_memory().to(device, non_blocking=True) for values in (ids, lengths)))
