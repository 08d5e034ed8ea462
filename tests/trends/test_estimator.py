import numpy as np
import pytest

from moodvane.trends.estimator import Estimator, interval

USUAL = np.array([0.3, 0.3, 0.4])


def scored(random, shares, count, bias=0.0):
    """True classes, and the probabilities of a model that is calibrated for USUAL, unless biased."""
    classes = random.choice(3, count, p=shares)
    logits = 1.8 * (1.8 * np.eye(3)[classes] + random.normal(size=(count, 3))) + np.log(USUAL) + [bias, 0, 0]
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), classes


def unlabelled(days):
    everything = np.concatenate(days)
    estimator = Estimator.unlabelled(everything.mean(axis=0), (everything**2).mean(axis=0))
    return estimator.estimate(np.array([day.mean(axis=0) for day in days]), np.array([len(day) for day in days]))


def test_a_swing_that_averaging_flattens_is_shown():
    random = np.random.default_rng(0)
    days = [scored(random, shares, 4000)[0] for shares in [[0.2, 0.3, 0.5]] * 8 + [[0.6, 0.2, 0.2]]]
    shares = unlabelled(days).shares[:, 0]
    assert days[-1][:, 0].mean() - days[0][:, 0].mean() < 0.33
    assert shares[-1] - shares[:-1].mean() == pytest.approx(0.4, abs=0.04)


def test_one_day_alone_is_its_mean_probability():
    day = scored(np.random.default_rng(0), USUAL, 50)[0]
    np.testing.assert_allclose(unlabelled([day]).shares[0], day.mean(axis=0), atol=1e-9)


def test_labels_remove_a_bias_and_their_intervals_cover_the_truth():
    random, errors, covered = np.random.default_rng(0), [], []
    for _ in range(40):
        truth = random.uniform(0.1, 0.6, 20)
        days = [scored(random, [share, (1 - share) / 2, (1 - share) / 2], 400, bias=2.0) for share in truth]
        scores, classes = (np.concatenate(each) for each in zip(*days, strict=True))
        sample, sizes = random.choice(len(scores), 300), np.full(20, 400)
        means = np.array([day.mean(axis=0) for day, _ in days])
        estimate = Estimator.labelled(scores.mean(axis=0), scores[sample], classes[sample]).estimate(means, sizes)
        low, high = interval(estimate.shares, sizes, estimate.variance + estimate.label_error**2)
        assert np.abs(means[:, 0] - truth).mean() > 0.12
        errors += list(np.abs(estimate.shares[:, 0] - truth))
        covered += list((low[:, 0] <= truth) & (truth <= high[:, 0]))
    assert np.mean(errors) < 0.04
    assert np.mean(covered) > 0.9


@pytest.mark.parametrize("seed", range(20))
def test_shares_are_proper_whatever_the_scores(seed):
    random = np.random.default_rng(seed)
    days = [random.dirichlet(np.full(3, 10.0 ** random.integers(-2, 3)), random.integers(1, 60)) for _ in range(4)]
    if seed % 4 == 0:
        days = [np.tile([1.0, 0, 0], (len(day), 1)) for day in days]
    scores, sizes = np.concatenate([*days, *days]), np.array([len(day) for day in days])
    labelled = Estimator.labelled(scores.mean(axis=0), scores, random.integers(1 + seed % 3, size=len(scores)))
    for estimate in (unlabelled(days), labelled.estimate(np.array([day.mean(axis=0) for day in days]), sizes)):
        low, high = interval(estimate.shares, sizes, estimate.variance + estimate.label_error**2)
        np.testing.assert_allclose(estimate.shares.sum(axis=1), 1)
        assert ((low >= 0) & (low <= estimate.shares) & (estimate.shares <= high) & (high <= 1)).all()


def test_the_interval_is_wilsons():
    low, high = interval(np.array([[0.2]]), np.array([10]), np.zeros((1, 1)))
    assert (low.item(), high.item()) == pytest.approx((0.0567, 0.5098), abs=1e-4)
