"""An LSTM with the GRU layer's interface, for the papers' comparisons."""

import torch
from torch import Tensor, nn

from moodvane_models.layers.pooling import is_token
from moodvane_models.layers.recurrent import GRU


class LSTM(nn.Module):
    """Each text is reversed within its own length for the second direction: on a CPU, packing is much slower."""

    def __init__(self, input_size: int, hidden_size: int, bidirectional: bool = True) -> None:
        super().__init__()
        self.onward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.backward = nn.LSTM(input_size, hidden_size, batch_first=True) if bidirectional else None

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        states = self.onward(x)[0]  # [B, T, H]
        if self.backward:
            texts = torch.arange(len(x), device=x.device)[:, None]
            mirrored = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]  # [B, T]
            states = torch.cat([states, self.backward(x[texts, mirrored])[0][texts, mirrored]], dim=2)
        return states * is_token(lengths, x.shape[1])[:, :, None]


CELLS: dict[str, type[GRU] | type[LSTM]] = {"gru": GRU, "lstm": LSTM}
