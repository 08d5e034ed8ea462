"""What the families have in common: ids and lengths in, logits per task out."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from moodvane_models.config import PAD, NetworkConfig, Task


class Output(NamedTuple):
    logits: dict[str, Tensor]  # task -> [B, labels]
    word_weights: Tensor | None = None  # [B, T], summing to 1 over a text
    sentence_weights: Tensor | None = None  # [B, S]


class Network(nn.Module):
    """Holds an embedding table per channel. Subclasses define forward(ids [B, T], lengths [B]) -> Output."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        # Vectors or saved weights replace the zeros. With sparse gradients a step costs only as much as its words.
        self.embeddings = nn.ModuleDict(
            {
                name: nn.Embedding.from_pretrained(
                    torch.from_numpy(np.zeros((config.vocabulary_size, size), np.float32)),  # untouched until written
                    freeze=False,
                    padding_idx=PAD,
                    sparse=True,
                )
                for name, size in config.channels
            }
        )
        self.embedding_size = sum(size for _, size in config.channels)

    def vectors(self, channel: str) -> np.ndarray:
        return self.embeddings[channel].get_parameter("weight").detach().cpu().numpy()

    def set_vectors(self, tables: dict[str, np.ndarray]) -> None:
        with torch.no_grad():
            for name, table in tables.items():
                self.embeddings[name].get_parameter("weight").copy_(torch.from_numpy(table))

    def embed(self, ids: Tensor, channel: str | None = None) -> Tensor:
        """The vectors of one channel, or of all side by side: [B, T, D]."""
        parts = [self.embeddings[name](ids) for name in ([channel] if channel else self.embeddings)]
        vectors = parts[0] if len(parts) == 1 else torch.cat(parts, dim=2)
        return self.drop_features(vectors, self.config.embedding_dropout)

    def drop_features(self, sequence: Tensor, rate: float) -> Tensor:
        """Dropout with one mask for all of a text's steps: a fraction of the cost, and as good for an RNN."""
        if not (self.training and rate):
            return sequence
        return sequence * nn.functional.dropout(torch.ones_like(sequence[:, :1]), rate)

    def read_words(self, rnn: nn.Module, ids: Tensor, lengths: Tensor, channel: str | None = None) -> Tensor:
        """An RNN's states over embedded ids. When scoring, a GRU folds the tables into its input weights."""
        over_tokens = getattr(rnn, "over_tokens", None)
        if over_tokens and not self.training:
            names = [channel] if channel else self.embeddings
            return over_tokens([self.embeddings[name].weight for name in names], ids, lengths)
        return rnn(self.embed(ids, channel), lengths)


class Heads(nn.Module):
    """Dropout, then a linear layer per task."""

    def __init__(self, size: int, tasks: dict[str, Task], dropout: float) -> None:
        super().__init__()
        self.names = list(tasks)  # users name tasks, and a module's name may not be just anything
        self.dropout = nn.Dropout(dropout)
        self.linears = nn.ModuleList(nn.Linear(size, len(task.labels)) for task in tasks.values())

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        features = self.dropout(features)
        return {name: linear(features) for name, linear in zip(self.names, self.linears, strict=True)}
