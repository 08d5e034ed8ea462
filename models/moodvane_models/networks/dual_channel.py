"""SAT-BiGRU: a BiGRU with additive attention per embedding channel, concatenated (CON) or averaged (AVA).

With `merge = "shared"`, one BiGRU reads the channels side by side, which halves the work of scoring.
"""

import torch
from torch import Tensor, nn

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.layers.attention import AdditiveAttention
from moodvane_models.layers.lstm import CELLS
from moodvane_models.layers.pooling import final_state
from moodvane_models.networks.base import Heads, Network, Output


class DualChannel(Network):
    def __init__(self, config: NetworkConfig, tasks: dict[str, Task]) -> None:
        super().__init__(config)
        hidden = config.hidden[0]
        size = hidden * (2 if config.bidirectional else 1)
        cell = CELLS[config.cell]
        inputs = (("shared", self.embedding_size),) if config.merge == "shared" else config.channels
        self.rnns = nn.ModuleDict({name: cell(width, hidden, config.bidirectional) for name, width in inputs})
        self.attentions = nn.ModuleDict(
            {name: AdditiveAttention(size, config.attention) for name in self.rnns if config.attention}
        )
        self.heads = Heads(size if config.merge == "average" else size * len(self.rnns), tasks, config.dropout)

    def forward(self, ids: Tensor, lengths: Tensor) -> Output:
        summaries, weights = [], []
        for name, rnn in self.rnns.items():
            states = self.read_words(rnn, ids, lengths, None if name == "shared" else name)  # [B, T, 2H]
            if self.attentions:
                summary, channel_weights = self.attentions[name](states, lengths)  # [B, 2H], [B, T]
                weights.append(channel_weights)
            else:
                summary = final_state(states, lengths, self.config.bidirectional)
            summaries.append(summary)
        average = self.config.merge == "average"
        features = torch.stack(summaries).mean(dim=0) if average else torch.cat(summaries, dim=1)  # [B, 2H or 4H]
        return Output(self.heads(features), torch.stack(weights).mean(dim=0) if weights else None)
