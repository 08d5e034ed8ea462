import torch

from moodvane_models.config import NetworkConfig, Task
from moodvane_models.networks.families import build_network
from moodvane_models.training.pruning import narrowed

TASKS = {"mood": Task(("bad", "good")), "kinds": Task(("a", "b", "c"), exclusive=False)}


def test_it_drops_the_units_that_nothing_reads_and_scores_as_before():
    torch.manual_seed(0)
    shape = NetworkConfig("dual-channel", 30, (("corpus", 5), ("general", 7)), hidden=(6,), attention=4)
    network = build_network(shape, TASKS).eval()
    with torch.no_grad():
        for number, (channel, table) in enumerate(network.embeddings.items()):
            table.weight.normal_()
            gru, attention = network.rnns[channel].gru, network.attentions[channel]
            attention.query.weight[:, number] = 0
            for side, weight in enumerate((gru.weight_hh_l0, gru.weight_hh_l0_reverse)):
                unread = torch.randperm(6)[:2]
                weight[:, unread] = attention.project.weight[:, unread + 6 * side] = 0
                for head in network.heads.linears:
                    head.weight[:, unread + 6 * side + 12 * number] = 0
        smaller = narrowed(network, TASKS, hidden=4, attention=3).eval()
        batch = torch.randint(3, 30, (3, 8)), torch.tensor([8, 3, 1])
        torch.testing.assert_close(smaller(*batch).logits, network(*batch).logits, atol=1e-4, rtol=0)
    assert (smaller.config.hidden, smaller.config.attention) == ((4,), 3)
