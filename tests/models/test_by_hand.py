"""The papers' formulas against values worked by hand."""

import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from moodvane_models.config import SENTENCE_END, Task
from moodvane_models.inference import calibrated
from moodvane_models.layers.attention import AdditiveAttention
from moodvane_models.layers.capsules import route, squash
from moodvane_models.layers.self_attention import PooledSelfAttention
from moodvane_models.networks.multi_hop import position_weights, split_sentences
from moodvane_models.training.calibration import calibrate
from moodvane_models.training.losses import cross_entropy, margin

NAN = math.nan


def with_unit_weights(layer):
    for name, weight in layer.named_parameters():
        weight.data.fill_(0.0 if name.endswith("bias") else 1.0)
    return layer


@pytest.mark.parametrize("gradients", [True, False])
def test_additive_attention(gradients):
    # e = tanh(0), tanh(1) = 0, 0.7616; softmax = 0.3183, 0.6817; the third step is padding.
    with torch.set_grad_enabled(gradients):
        summary, weights = with_unit_weights(AdditiveAttention(1, 1))(
            torch.tensor([[[0.0], [1], [9]]]), torch.tensor([2])
        )
    assert weights[0].tolist() == pytest.approx([0.3183, 0.6817, 0], abs=1e-4)
    assert summary.item() == pytest.approx(0.6817, abs=1e-4)


def test_self_attention():
    # Step 0 attends evenly. Step 1 has q.k / sqrt(4) = 0, 2, so 0.1192, 0.8808. Their mean is 0.3096, 0.6904.
    summary, weights = with_unit_weights(PooledSelfAttention(1, 4))(
        torch.tensor([[[0.0], [1], [9]]]), torch.tensor([2])
    )
    assert weights[0].tolist() == pytest.approx([0.3096, 0.6904, 0], abs=1e-4)
    assert summary[0].tolist() == pytest.approx([0.6904] * 4, abs=1e-4)


def test_position_weights():
    # M = 4, D = 2. Word 1: 3/4 - (1/2)(1/2) and 3/4 - 1/2. Word 4: 0 + 1/2 and 0 + 1.
    expected = [[0.5, 0.25], [0.5, 0.5], [0.5, 0.75], [0.5, 1.0], [0.0, 0.0]]
    assert_close(position_weights(torch.tensor([4]), steps=5, size=2)[0], torch.tensor(expected))


def test_squash():
    # A length of 5 becomes 25/26, along the same direction.
    assert_close(squash(torch.tensor([[3.0, 4], [0, 0]])), torch.tensor([[0.6 * 25 / 26, 0.8 * 25 / 26], [0, 0]]))


def test_routing():
    votes = torch.tensor([[[[1.0], [1]], [[1], [-1]]]])  # two capsules agree on class 0 and cancel on class 1
    # Round 1: couplings 1/2, so s = 1, 0 and v = 1/2, 0.
    assert route(votes, 1)[0].flatten().tolist() == pytest.approx([0.5, 0])
    # Round 2: agreements 1/2, 0 give couplings 0.6225, 0.3775, so s = 1.2449 and v = 1.5498 / 2.5498.
    capsules, couplings = route(votes, 2)
    assert couplings[0, :, 0].tolist() == pytest.approx([0.6225, 0.3775], abs=1e-4)
    assert capsules.flatten().tolist() == pytest.approx([0.6078, 0], abs=1e-4)


def test_margin_loss():
    lengths = torch.tensor([[0.7, 0.3]])
    assert margin(lengths.logit(), torch.tensor([[1.0, 0]]), True).item() == pytest.approx(0.2**2 + 0.5 * 0.2**2)


def test_a_two_class_row_says_nothing_about_neutral():
    logits = torch.tensor([[0.0, 50, 0], [1, 2, 3]], requires_grad=True)
    losses = cross_entropy(logits, torch.tensor([[1, NAN, 0], [NAN, NAN, NAN]]), exclusive=True)
    losses.sum().backward()
    assert losses.tolist() == pytest.approx([math.log(2), 0])
    assert_close(logits.grad, torch.tensor([[-0.5, 0, 0.5], [0, 0, 0]]))


def test_sentences_are_split_on_their_end_token_or_the_texts_end():
    ids = torch.tensor([[5, SENTENCE_END, 6, 7, SENTENCE_END], [8, 9, 0, 0, 0]])
    words, word_counts, sentence_counts = split_sentences(ids, torch.tensor([5, 2]))
    assert words.tolist() == [[5, SENTENCE_END, 0], [6, 7, SENTENCE_END], [8, 9, 0]]
    assert (word_counts.tolist(), sentence_counts.tolist()) == ([2, 3, 2], [2, 1])


@pytest.mark.parametrize("exclusive", [True, False])
def test_calibration_undoes_overconfidence_and_bias(exclusive):
    random = np.random.default_rng(0)
    task = Task(("a", "b", "c"), exclusive)
    logits = random.normal(size=(6000, 3)).astype(np.float32)
    truth = calibrated(logits, task)
    outcomes = random.multinomial(1, truth * 0.99999) if exclusive else random.random(truth.shape) < truth
    distorted = 3 * logits + np.float32([2, 0, -1])
    fitted = calibrate(task, distorted, outcomes.astype(np.float32))
    assert np.abs(calibrated(distorted, fitted) - truth).mean() < 0.015
    assert fitted.confusion[0 if exclusive else 1][0] == pytest.approx(truth[outcomes[:, 0] == 1, 0].mean(), abs=0.02)
