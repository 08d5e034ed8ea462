"""Hand a batch to a kernel: as arrays, checked, and shared among as many threads as torch is set to use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch.nn import functional

from moodvane_models.kernels.lanes import LANES
from moodvane_models.kernels.product import ROWS

_TOKENS_PER_THREAD = 1024  # less than this is done before a thread has started


def array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def whole_lanes(tensor: torch.Tensor, *dimensions: int) -> torch.Tensor:
    """Padded with zeros until these dimensions, counted from the end, fill whole vectors."""
    ends = [-tensor.shape[each] % LANES if each in dimensions else 0 for each in range(-1, min(dimensions) - 1, -1)]
    return functional.pad(tensor, [side for end in ends for side in (0, end)]) if any(ends) else tensor


def checked_lengths(lengths: torch.Tensor, padded: torch.Tensor) -> np.ndarray:
    """Lengths that a kernel can trust, since it checks no index."""
    values = array(lengths.long())
    if values.shape != padded.shape[:1] or values.max(initial=0) > padded.shape[1] or values.min(initial=0) < 0:
        raise ValueError("the lengths do not fit the padded batch")
    return values


def over_sequences(function: Callable[..., None], lengths: np.ndarray, *arguments: object) -> None:
    """Call `function(sequences, lengths, *arguments)` so that each sequence is in one call, the longest first."""
    order = np.argsort(-lengths, kind="stable")
    threads = min(torch.get_num_threads(), int(lengths.sum()) // _TOKENS_PER_THREAD)
    if threads <= 1:
        function(order, lengths, *arguments)
        return
    owners = np.arange(len(order)) // ROWS % threads
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(function, order[owners == thread], lengths, *arguments) for thread in range(1, threads)]
        function(order[owners == 0], lengths, *arguments)
        for other in others:
            other.result()
