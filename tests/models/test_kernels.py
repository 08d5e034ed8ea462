"""The CPU kernels against torch's own operators."""

import numba
import numpy as np
import pytest
import torch
from torch import nn

from moodvane_models import kernels
from moodvane_models.kernels.lanes import LANES, load, sigmoid, store, tanh
from moodvane_models.layers.attention import AdditiveAttention
from moodvane_models.layers.recurrent import GRU

SHAPES = [(1, 1, 3, 1), (5, 7, 4, 5), (19, 23, 10, 64), (70, 60, 17, 50)]  # batch, steps, in, hidden


@pytest.fixture(autouse=True, params=[1, 2], ids=["one thread", "two threads"])
def threads(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(before)


def test_tanh_and_sigmoid_are_exact_to_the_stated_error():
    @numba.njit
    def both(points, out):
        for start in range(0, len(points), LANES):
            store(out, start, tanh(load(points, start)))
            store(out, len(points) + start, sigmoid(load(points, start)))

    points = np.concatenate([np.linspace(-20, 20, 4094), [-1e30, 1e30]]).astype(np.float32)
    both(points, out := np.empty((2, len(points)), np.float32))
    assert np.abs(out - [np.tanh(points), torch.sigmoid(torch.from_numpy(points)).numpy()]).max() < 2e-6


@pytest.mark.parametrize("bidirectional", [True, False])
@pytest.mark.parametrize(("batch", "steps", "size", "hidden"), SHAPES)
def test_gru_states_and_gradients_equal_torchs(batch, steps, size, hidden, bidirectional):
    layer = GRU(size, hidden, bidirectional)
    x = torch.randn(batch, steps, size, requires_grad=True)
    initial = torch.randn(batch, layer.output_size, requires_grad=True)
    lengths = torch.randint(0 if batch > 1 else 1, steps + 1, (batch,))
    direction = torch.randn(batch, steps, layer.output_size)

    def results():
        states = layer(x, lengths, initial)
        return states, torch.autograd.grad((states * direction).sum(), [x, initial, *layer.parameters()])

    with kernels.plain():
        expected = results()
    torch.testing.assert_close(results(), expected, atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize(("batch", "steps", "size", "hidden"), SHAPES)
@torch.no_grad()
def test_folded_gru_and_fused_attention_equal_torchs(batch, steps, size, hidden):
    embedding, layer, attention = nn.Embedding(50, size), GRU(size, hidden).eval(), AdditiveAttention(2 * hidden, 33)
    ids, lengths = torch.randint(50, (batch, steps)), torch.randint(0, steps + 1, (batch,))

    def results(rows=slice(None)):
        return attention(layer.over_tokens([embedding.weight], ids[rows], lengths[rows]), lengths[rows])

    for _ in range(2):  # the second round has other weights, which the folded table must follow
        with kernels.plain():
            expected = results()
        torch.testing.assert_close(results(), expected, atol=1e-4, rtol=1e-4)
        assert torch.equal(results(slice(-1, None))[0], results()[0][-1:])
        embedding.weight.mul_(-1.5)


@torch.no_grad()
def test_lengths_and_ids_out_of_range_are_refused():
    embedding, layer = nn.Embedding(5, 3), GRU(3, 4).eval()
    with pytest.raises(ValueError, match="lengths"):
        layer.over_tokens([embedding.weight], torch.ones(1, 2, dtype=torch.long), torch.tensor([3]))
    for word in (5, -1):
        with pytest.raises(IndexError):
            layer.over_tokens([embedding.weight], torch.tensor([[word]]), torch.tensor([1]))


@torch.no_grad()
def test_the_integer_product_cannot_overflow():
    embedding, layer = nn.Embedding(5, 3), GRU(3, 256).eval()
    for weight in layer.parameters():
        weight.fill_(0.5)
    layer.gru.weight_hh_l0[256:512] = -0.5  # the update gate opens, so every state reaches one
    ids, lengths = torch.ones(1, 9, dtype=torch.long), torch.tensor([9])
    with kernels.plain():
        expected = layer.over_tokens([embedding.weight], ids, lengths)
    torch.testing.assert_close(layer.over_tokens([embedding.weight], ids, lengths), expected, atol=1e-3, rtol=0)
