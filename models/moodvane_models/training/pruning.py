"""A smaller network that starts from a trained one's most useful units, and needs only a short training to match it."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from moodvane_models.config import Task
from moodvane_models.networks.base import Network
from moodvane_models.networks.dual_channel import DualChannel


def narrowed(network: Network, tasks: dict[str, Task], hidden: int, attention: int, **changes: Any) -> Network:
    """Of a dual-channel network that concatenates its BiGRUs. A unit is worth as much as the weights that read it."""
    weights, size = dict(network.state_dict()), network.config.hidden[0]
    heads = [name for name in weights if name.startswith("heads.") and name.endswith("weight")]
    read_by_heads = torch.cat([weights[name] for name in heads]).norm(dim=0).reshape(-1, 2, size)  # [channels, 2, H]
    features = []
    for number, (channel, _) in enumerate(network.config.channels):
        states = []
        for side, suffix in enumerate(("l0", "l0_reverse")):
            gru = f"rnns.{channel}.gru.{{}}_{suffix}".format
            units = _largest(read_by_heads[number, side] * weights[gru("weight_hh")].norm(dim=0), hidden)
            gates = torch.cat([units + gate * size for gate in range(3)])
            for name in map(gru, ("weight_ih", "weight_hh", "bias_ih", "bias_hh")):
                weights[name] = weights[name][gates]
            weights[gru("weight_hh")] = weights[gru("weight_hh")][:, units]
            states.append(units + side * size)
        project, bias, query = (
            f"attentions.{channel}.{name}" for name in ("project.weight", "project.bias", "query.weight")
        )
        kept = _largest(weights[query][0].abs() * weights[project].norm(dim=1), attention)
        weights[project] = weights[project][kept][:, torch.cat(states)]
        weights[bias], weights[query] = weights[bias][kept], weights[query][:, kept]
        features.append(torch.cat(states) + number * 2 * size)
    weights |= {name: weights[name][:, torch.cat(features)] for name in heads}
    smaller = DualChannel(replace(network.config, hidden=(hidden,), attention=attention, **changes), tasks)
    smaller.load_state_dict(weights)
    return smaller


def _largest(worth: Tensor, count: int) -> Tensor:
    return worth.topk(count).indices
