"""Additive attention: e = u . tanh(Wh + b), a softmax over time, and the weighted sum of the states."""

import numpy as np
import torch
from torch import Tensor, nn

from moodvane_models import kernels
from moodvane_models.kernels.attention import attend
from moodvane_models.kernels.calling import array, checked_lengths, over_sequences, whole_lanes
from moodvane_models.kernels.product import pack


class AdditiveAttention(nn.Module):
    def __init__(self, size: int, attention_size: int) -> None:
        super().__init__()
        self.project = nn.Linear(size, attention_size)
        self.query = nn.Linear(attention_size, 1, bias=False)

    def forward(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """states [B, T, size] -> summary [B, size] and weights [B, T], which are zero on padding."""
        if not torch.is_grad_enabled() and kernels.serve(self.query.weight):
            return self._fused(states.float(), lengths)
        real = torch.arange(states.shape[1], device=states.device) < lengths.to(states.device)[:, None]  # [B, T]
        energy = self.query(torch.tanh(self.project(states))).squeeze(-1)  # [B, T]
        weights = energy.masked_fill(~real, torch.finfo(energy.dtype).min).softmax(dim=1) * real  # [B, T]
        return (weights.to(states.dtype).unsqueeze(1) @ states).squeeze(1), weights

    def _fused(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        batch, steps, size = states.shape
        if size != self.project.in_features:
            raise ValueError("the states do not fit the attention's size")
        padded = array(whole_lanes(states, -1))
        summary, weights = np.empty((batch, padded.shape[2]), np.float32), np.zeros((batch, steps), np.float32)
        panels = pack(array(whole_lanes(self.project.weight, -1, -2)))
        bias, query = (array(whole_lanes(each, -1)) for each in (self.project.bias, self.query.weight[0]))
        over_sequences(attend, checked_lengths(lengths, states), padded, panels, bias, query, summary, weights)
        return torch.from_numpy(summary[:, :size]), torch.from_numpy(weights)
