"""Adam for the dense weights, lazy Adam for the embedding tables, and their schedule."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from moodvane_models.networks.base import Network


@dataclass(frozen=True)
class TrainingConfig:
    epochs: int = 10
    batch_size: int = 32
    learning_rate: float = 1e-3
    embedding_rate: float = 1e-3  # 0 keeps the vectors as they came
    encoder_rate: float = 3e-5  # for BERT
    frozen_layers: int = 0  # BERT's lowest layers that are not tuned; its embeddings never are
    frozen_channels: tuple[str, ...] = ()
    decay: bool = True  # warm up, then lower the rates to zero by the last epoch
    head_l2: float = 0.0
    word_dropout: float = 0.0
    adversarial: float = 0.0  # size of the worst-case nudge to each text's embeddings that it must also get right
    loss: str = "cross-entropy"
    balance: float = 0.0  # rows weigh (1 / their class's share) to this power
    patience: int = 3  # epochs without a better dev score before stopping
    bfloat16: bool = False  # on a CPU; CUDA always trains in mixed precision
    seed: int = 0


class Optimiser:
    def __init__(self, network: Network, config: TrainingConfig, steps: int) -> None:
        self.config, self.steps = config, steps
        for name, table in network.embeddings.items():
            table.requires_grad_(config.embedding_rate > 0 and name not in config.frozen_channels)
        bert = getattr(network, "bert", None)
        if bert is not None:
            bert.embeddings.requires_grad_(False)
            if config.frozen_layers:
                layers = next(module for module in bert.modules() if isinstance(module, nn.ModuleList))
                layers[: config.frozen_layers].requires_grad_(False)
        weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self.tables = [weights.pop(name) for name in list(weights) if name.startswith("embeddings.")]
        self.dense = list(weights.values())
        encoder = [weights.pop(name) for name in list(weights) if name.startswith("bert.")]
        groups = [(list(weights.values()), config.learning_rate), (encoder, config.encoder_rate)]
        self.adam = torch.optim.Adam([{"params": group, "lr": rate} for group, rate in groups], fused=True)
        self.parts: list[torch.optim.Optimizer] = [self.adam]
        if self.tables:
            self.parts.append(torch.optim.SparseAdam(self.tables, lr=config.embedding_rate))
        self.rates = [(group, group["lr"]) for part in self.parts for group in part.param_groups]

    def step(self, number: int) -> None:
        warm_up = max(1.0, min(200.0, 0.05 * self.steps))
        factor = min((number + 1) / warm_up, 1 - number / self.steps) if self.config.decay else 1.0
        for group, rate in self.rates:
            group["lr"] = rate * factor
        nn.utils.clip_grad_norm_(self.dense, 1.0, foreach=True)
        for part in self.parts:
            part.step()
            part.zero_grad()

    def tensors(self) -> dict[str, Tensor]:
        """Adam's moments as flat tensors, which a safetensors checkpoint can hold."""
        return {
            f"{number}.{index}.{key}": torch.as_tensor(value)
            for number, part in enumerate(self.parts)
            for index, state in part.state_dict()["state"].items()
            for key, value in state.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        states = [part.state_dict() for part in self.parts]
        for name, value in tensors.items():
            number, index, key = name.split(".")
            is_count = key == "step" and number == "1"  # SparseAdam counts its steps in a plain int
            states[int(number)]["state"].setdefault(int(index), {})[key] = int(value) if is_count else value
        rates = [rate for _, rate in self.rates]
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)
        self.rates = list(zip((group for part in self.parts for group in part.param_groups), rates, strict=True))
