"""Additive attention: e = u . tanh(Wh + b), a softmax over time, and the weighted sum of the states."""

import torch
from torch import Tensor, nn

from moodvane_models import kernels
from moodvane_models.kernels.arithmetic import pack
from moodvane_models.kernels.attention import attend
from moodvane_models.kernels.calling import array, checked_lengths, over_sequences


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
        summary, weights = torch.zeros(batch, size), torch.zeros(batch, steps)
        parameters = pack(array(self.project.weight)), array(self.project.bias), array(self.query.weight[0])
        outputs = summary.numpy(), weights.numpy()
        over_sequences(attend, checked_lengths(lengths, states), array(states), *parameters, *outputs)
        return summary, weights
