"""BGCapNet: BiGRUs side by side, primary capsules from their states, and routing to one capsule per label."""

import torch
from torch import Tensor, nn

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.layers.capsules import route, squash
from moodvane_models.layers.pooling import is_token
from moodvane_models.layers.recurrent import GRU
from moodvane_models.networks.base import Network, Output

PRIMARY_SIZE, CLASS_SIZE = 32, 16


class Capsule(Network):
    def __init__(self, config: NetworkConfig, tasks: dict[str, Task]) -> None:
        super().__init__(config)
        self.names = list(tasks)
        self.grus = nn.ModuleList(GRU(self.embedding_size, hidden) for hidden in config.hidden)
        self.primary = nn.Linear(2 * sum(config.hidden) or self.embedding_size, PRIMARY_SIZE)
        self.heads = nn.ModuleList(  # each turns a primary capsule into its votes for a task's labels
            nn.Linear(PRIMARY_SIZE, len(task.labels) * CLASS_SIZE, bias=False) for task in tasks.values()
        )
        for weight in self.heads.parameters():  # the default is so small that the squash would stall learning
            nn.init.normal_(weight, std=0.3)

    def forward(self, ids: Tensor, lengths: Tensor) -> Output:
        parts = [self.read_words(gru, ids, lengths) for gru in self.grus] or [self.embed(ids)]
        states = self.drop_features(torch.cat(parts, dim=2), self.config.dropout)  # [B, T, S]
        # Padding casts no vote, and a long text's many votes are scaled down so that they do not saturate the squash.
        voice = is_token(lengths, ids.shape[1]) * lengths[:, None] ** -0.5  # [B, T]
        primary = squash(self.primary(states).float()) * voice[:, :, None]  # [B, T, P]
        logits, support = {}, torch.zeros_like(voice)
        for name, voter in zip(self.names, self.heads, strict=True):
            votes = voter(primary).unflatten(2, (-1, CLASS_SIZE)).transpose(1, 2).contiguous()  # [B, labels, T, C]
            capsules, couplings = route(votes, self.config.routing_rounds)  # [B, labels, C], [B, labels, T]
            logits[name] = torch.logit(capsules.norm(dim=2), eps=1e-5)  # a capsule's length is its probability
            support = support + (couplings * votes.norm(dim=3)).amax(dim=1).detach()
        return Output(logits, support / support.sum(dim=1, keepdim=True).clamp(min=1e-12))
