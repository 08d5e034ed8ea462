"""The five families, by the names that --arch takes."""

from collections.abc import Callable

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.networks.base import Network
from moodvane_models.networks.bert_bigru_cnn import BertBiGruCnn
from moodvane_models.networks.capsule import Capsule
from moodvane_models.networks.dual_channel import DualChannel
from moodvane_models.networks.multi_hop import MultiHop
from moodvane_models.networks.multi_label import MultiLabel

FAMILIES: dict[str, Callable[[NetworkConfig, dict[str, Task]], Network]] = {
    "dual-channel": DualChannel,
    "multi-hop": MultiHop,
    "bert-bigru-cnn": BertBiGruCnn,
    "capsule": Capsule,
    "multi-label": MultiLabel,
}


def build_network(config: NetworkConfig, tasks: dict[str, Task]) -> Network:
    """An untrained network whose embedding tables are all zeros."""
    return FAMILIES[config.arch](config, tasks)
