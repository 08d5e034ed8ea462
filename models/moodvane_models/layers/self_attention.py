"""Scaled dot-product self-attention, pooled by its masked mean."""

import torch
from torch import Tensor, nn

from moodvane_models.layers.pooling import is_token, masked_mean


class PooledSelfAttention(nn.Module):
    def __init__(self, size: int, attention_size: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(size, attention_size) for _ in range(3))

    def forward(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """states [B, T, size] -> summary [B, attention_size], and the mean attention that each step got, [B, T]."""
        queries = self.query(states) * self.query.out_features**-0.5  # [B, T, A]
        energy = queries @ self.key(states).transpose(1, 2)  # [B, T, T]
        padding = ~is_token(lengths, states.shape[1])[:, None]  # [B, 1, T]
        weights = masked_mean(energy.masked_fill(padding, torch.finfo(energy.dtype).min).softmax(dim=2), lengths)
        # The mean of attention x values equals the value of the weighted states, at a fraction of the work.
        return self.value((weights[:, None].to(states.dtype) @ states)[:, 0]), weights
