"""Numba kernels behind the GRU and attention layers on a CPU, and the switch that turns them off."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch

_plain = ContextVar("plain", default=False)


@contextmanager
def plain() -> Iterator[None]:
    """Run the layers on torch's own operators: the reference that the kernels are held equal to."""
    token = _plain.set(True)
    try:
        yield
    finally:
        _plain.reset(token)


def serve(weight: torch.Tensor) -> bool:
    """Whether a layer with this weight runs on the kernels."""
    return weight.device.type == "cpu" and weight.dtype == torch.float32 and not _plain.get()
