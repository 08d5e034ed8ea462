"""A day's true shares, from the mean of its probabilities. docs/trends.md explains the method and compares others.

When the true shares move by d, the mean probabilities move by only `slope @ d`, since the model is unsure of many
comments. The estimator undoes that, as far as the day's size warrants: it is the best linear guess of d. Vectors
hold (negative, positive); neutral is the rest.
"""

from dataclasses import dataclass, field

import numpy as np

# Both were chosen on dev splits, with benchmarks/shares.py.
CONCENTRATION = 8.0  # days differ in their true shares as much as random samples of this many comments do
DAY_NOISE = 0.01  # how far a day's mean probability wanders for other reasons, such as its subject

_FREE = [0, 2]
_ALL = np.array([[1.0, 0.0], [-1.0, -1.0], [0.0, 1.0]])  # a change in the two, as a change in the three
_RIDGE = 1e-6 * np.eye(2)
_NOT_THE_SAME_CROWD = 14.0  # chi-square with two degrees of freedom, at 0.001


@dataclass(frozen=True)
class Estimate:
    shares: np.ndarray  # [groups, 3]
    variance: np.ndarray  # of the error beyond plain sampling, independent from group to group
    label_error: np.ndarray  # standard error from having few labels, which all groups share


@dataclass(frozen=True)
class Estimator:
    mean: np.ndarray  # mean probabilities of the corpus
    shares: np.ndarray  # its true shares
    slope: np.ndarray
    noise: np.ndarray  # covariance of the probabilities within a true class
    label_counts: np.ndarray | None = None  # of each class
    level_covariance: np.ndarray = field(default_factory=lambda: np.zeros((2, 2)))

    @classmethod
    def unlabelled(cls, mean: np.ndarray, mean_square: np.ndarray) -> "Estimator":
        """From the corpus alone, taking the probabilities as calibrated on it. Arguments have all three labels."""
        negative, neutral, positive = np.maximum(mean_square - mean**2, 0)
        cross = (neutral - negative - positive) / 2  # the three sum to one
        covariance, spread = np.array([[negative, cross], [cross, positive]]), _spread(mean[_FREE])
        slope = covariance @ np.linalg.inv(spread)
        return cls(mean[_FREE], mean[_FREE], slope, covariance - slope @ spread @ slope.T + _RIDGE)

    @classmethod
    def labelled(cls, mean: np.ndarray, probabilities: np.ndarray, classes: np.ndarray) -> "Estimator":
        """From a random sample of the corpus, labelled: probabilities [labels, 3] and their true classes."""
        scores, counts = probabilities[:, _FREE], np.bincount(classes, minlength=3)
        sample_mean, sample_shares = scores.mean(axis=0), ((counts + 0.25) / (len(classes) + 0.75))[_FREE]
        # One pseudo-comment at the overall mean keeps a rare class from setting the slope.
        class_means = (np.eye(3)[classes].T @ scores + sample_mean) / (counts + 1)[:, None]
        noise = np.cov((scores - class_means[classes]).T) + _RIDGE
        sample = cls(sample_mean, sample_shares, class_means.T @ _ALL, noise)
        # The corpus is far larger than the sample, so its mean sharpens the level, as in prediction-powered inference.
        gap, covariance = mean[_FREE] - sample_mean, (np.cov(scores.T) + _RIDGE) / len(classes)
        shifted = gap @ np.linalg.solve(covariance, gap) > _NOT_THE_SAME_CROWD
        gain, left = sample._gain(np.array([len(classes)]), between_days=shifted)
        shares = _on_simplex((sample_shares + gain[0] @ gap)[None])[0, _FREE]
        return cls(mean[_FREE], shares, sample.slope, noise, counts, left[0])

    def estimate(self, means: np.ndarray, sizes: np.ndarray) -> Estimate:
        """For groups of comments with these mean probabilities [groups, 3] and sizes."""
        gain, left = self._gain(sizes)
        change = (gain @ (means[:, _FREE] - self.mean)[:, :, None])[:, :, 0]
        shares, spread = _on_simplex(self.shares + change), _spread(self.shares)
        if self.label_counts is None:
            covariance = self.slope @ spread @ self.slope.T + self.noise
            amplified = _variances(gain @ covariance @ gain.mT - spread).clip(min=0) / sizes[:, None]
            return Estimate(shares, amplified, np.zeros_like(shares))
        leverage = ((change @ _ALL.T) ** 2 / (self.label_counts + 1)).sum(axis=1)[:, None, None]
        label_error = np.sqrt(_variances(self.level_covariance + leverage * (gain @ self.noise @ gain.mT)).clip(min=0))
        return Estimate(shares, _variances(left).clip(min=0), label_error)

    def _gain(self, sizes: np.ndarray, between_days: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The matrix from a change in mean probability to a change in shares, and the covariance left unexplained."""
        each = 1 / sizes[:, None, None]
        prior = _spread(self.shares) * (each + between_days / CONCENTRATION)
        noise = self.noise * each + between_days * DAY_NOISE**2 * np.eye(2)
        gain = prior @ self.slope.T @ np.linalg.inv(self.slope @ prior @ self.slope.T + noise)
        return gain, prior - gain @ self.slope @ prior


def _spread(shares: np.ndarray) -> np.ndarray:
    """The covariance of one comment's true class."""
    return np.diag(shares) - np.outer(shares, shares) + _RIDGE


def _variances(covariance: np.ndarray) -> np.ndarray:
    return np.einsum("ij,...jk,ik->...i", _ALL, covariance, _ALL)


def _on_simplex(free: np.ndarray) -> np.ndarray:
    shares = (free @ _ALL.T + [0, 1, 0]).clip(min=0)
    return shares / shares.sum(axis=1, keepdims=True)


def interval(shares: np.ndarray, sizes: np.ndarray, extra_variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """95% bounds: Wilson's for sampling, widened by an independent error."""
    z, sizes = 1.96, sizes[:, None]
    centre = (shares + z**2 / (2 * sizes)) / (1 + z**2 / sizes)
    half = z * np.sqrt((shares * (1 - shares)).clip(min=0) / sizes + z**2 / (4 * sizes**2)) / (1 + z**2 / sizes)
    below, above = (np.sqrt(gap**2 + z**2 * extra_variance) for gap in (centre - half - shares, centre + half - shares))
    return (shares - below).clip(0, 1), (shares + above).clip(0, 1)
