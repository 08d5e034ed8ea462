"""Adversarial training on word vectors (Miyato, Dai and Goodfellow, 2017)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from torch import Tensor, nn

from moodvane_models.networks.base import Network


@contextmanager
def nudged_embeddings(network: Network, size: float) -> Iterator[Callable[[], bool]]:
    """Yields `nudge`, to call after a backward pass. If it answers True, the next forward pass moves each text's
    vectors by `size` in the direction that raises its loss fastest."""
    seen: dict[nn.Module, Tensor] = {}
    nudges: dict[nn.Module, Tensor] = {}

    def on_lookup(table: nn.Module, _ids: object, vectors: Tensor) -> Tensor:
        if table in nudges:
            return vectors + nudges[table]
        vectors.requires_grad_().retain_grad()
        seen[table] = vectors
        return vectors

    def nudge() -> bool:
        for table, vectors in seen.items():
            if vectors.grad is not None:
                nudges[table] = size * nn.functional.normalize(vectors.grad, dim=(1, 2))  # type: ignore[arg-type]
        return bool(nudges)

    hooks = [table.register_forward_hook(on_lookup) for table in network.embeddings.values()] if size else []
    try:
        yield nudge
    finally:
        for hook in hooks:
            hook.remove()
