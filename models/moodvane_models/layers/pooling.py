"""Ways to turn a padded sequence into one vector without reading its padding."""

import torch
from torch import Tensor, nn


def is_token(lengths: Tensor, steps: int) -> Tensor:
    """True before each text's end, [B, T]."""
    return torch.arange(steps, device=lengths.device) < lengths[:, None]


def masked_mean(states: Tensor, lengths: Tensor) -> Tensor:
    weights = is_token(lengths, states.shape[1]) / lengths[:, None]  # [B, T]
    return (weights[:, None].to(states.dtype) @ states)[:, 0]  # [B, D]


def final_state(states: Tensor, lengths: Tensor, bidirectional: bool) -> Tensor:
    """Each direction's state once it has read the whole text."""
    last = states[torch.arange(len(states), device=states.device), lengths - 1]  # [B, directions * H]
    if not bidirectional:
        return last
    hidden = states.shape[2] // 2
    return torch.cat([last[:, :hidden], states[:, 0, hidden:]], dim=1)


class ConvolutionPooling(nn.Module):
    """TextCNN: filters of several widths, each keeping its largest response."""

    def __init__(self, size: int, widths: tuple[int, ...], filters: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(size, filters, width, padding=width - 1) for width in widths)
        self.size = filters * len(widths)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        steps = states.shape[1]
        mask = is_token(lengths, steps)[:, None]  # [B, 1, T]
        states = states.transpose(1, 2) * mask  # [B, D, T]
        # Response t is of the window that ends on token t, so no window that is kept touches the padding.
        responses = [convolution(states)[:, :, :steps].relu() * mask for convolution in self.convolutions]
        return torch.cat([response.amax(dim=2) for response in responses], dim=1)  # [B, widths * filters]
