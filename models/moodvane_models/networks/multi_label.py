"""Pretrained vectors, a BiGRU and scaled dot-product self-attention, for any number of labels at once."""

from torch import Tensor

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.layers.recurrent import GRU
from moodvane_models.layers.self_attention import PooledSelfAttention
from moodvane_models.networks.base import Heads, Network, Output


class MultiLabel(Network):
    def __init__(self, config: NetworkConfig, tasks: dict[str, Task]) -> None:
        super().__init__(config)
        self.gru = GRU(self.embedding_size, config.hidden[0])
        self.attention = PooledSelfAttention(self.gru.output_size, config.attention)
        self.heads = Heads(config.attention, tasks, config.dropout)

    def forward(self, ids: Tensor, lengths: Tensor) -> Output:
        states = self.read_words(self.gru, ids, lengths)  # [B, T, 2H]
        summary, weights = self.attention(states, lengths)  # [B, A], [B, T]
        return Output(self.heads(summary), weights)
