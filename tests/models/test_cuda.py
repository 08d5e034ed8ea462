"""Needs only the models package: `make gpu` runs it on a bare GPU host."""

import numpy as np
import pytest
import torch

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.inference import probabilities_of
from moodvane_models.networks.families import FAMILIES, build_network
from moodvane_models.tokens import Tokens

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
TASKS = {"mood": Task(("bad", "fair", "good"))}


@pytest.mark.parametrize("arch", FAMILIES)
def test_half_precision_on_cuda_agrees_with_the_cpu(arch):
    torch.manual_seed(0)
    network = build_network(NetworkConfig(arch, 500, widths=(2, 3)), TASKS).eval()
    for table in network.embeddings.parameters():
        torch.nn.init.normal_(table, std=0.3)
    random = np.random.default_rng(0)
    tokens = Tokens.of([random.integers(2, 500, length).tolist() for length in random.integers(1, 100, 300)])
    expected = probabilities_of(network, TASKS, tokens)["mood"]
    np.testing.assert_allclose(probabilities_of(network.cuda(), TASKS, tokens)["mood"], expected, atol=5e-3)
