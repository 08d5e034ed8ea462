"""Sentiment shares by day, week and month, overall, by source and by topic."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from moodvane.scoring.lineup import SENTIMENTS
from moodvane.trends.calendar import period_starts
from moodvane.trends.estimator import Estimator, interval

CELL = ["day", "source", "topic", "model_version"]
FEWEST_LABELS = 50
_COVERED_FROM = 0.9  # of a row's comments must be corrected before its interval is said to include the model's error


@dataclass(frozen=True)
class LabelledScores:
    """The user's labels, as one model version scores them."""

    probabilities: np.ndarray  # [labels, 3]
    classes: np.ndarray
    sources: frozenset[str]


def named(pattern: str) -> list[str]:
    return [pattern.format(label) for label in SENTIMENTS]


def estimate_cells(sums: pd.DataFrame, labelled: Mapping[str, LabelledScores]) -> pd.DataFrame:
    """For each day, source, topic and version, the estimated number of comments of each sentiment. These add up."""
    measures = ["probability_sum", "square_sum", "like_probability_sum"]
    wide = sums[sums["task"] == "sentiment"].pivot(
        index=[*CELL, "language", "scored", "like_weight"], columns="label", values=measures
    )
    cells = wide.index.to_frame(index=False)
    totals, squares, liked = (wide[each].reindex(columns=SENTIMENTS).fillna(0).to_numpy() for each in measures)
    sizes, whole = cells["scored"].to_numpy(float), (cells["topic"] == "").to_numpy()
    results, corrected = np.zeros((3, len(cells), 3)), np.zeros(len(cells))

    def corpus_mean(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return values[rows & whole].sum(axis=0) / sizes[rows & whole].sum()

    for (language, source, version), rows in cells.groupby(["language", "source", "model_version"]).indices.items():
        labels, of_language = labelled.get(version), (cells["language"] == language).to_numpy()
        # Labels say nothing about a source that they were not drawn from.
        if labels and len(labels.classes) >= FEWEST_LABELS and source in labels.sources:
            mean = corpus_mean(totals, of_language & cells["source"].isin(labels.sources).to_numpy())
            estimator, corrected[rows] = Estimator.labelled(mean, labels.probabilities, labels.classes), sizes[rows]
        else:
            corpus = of_language & (cells["source"] == source).to_numpy()
            estimator = Estimator.unlabelled(corpus_mean(totals, corpus), corpus_mean(squares, corpus))
        estimate, size = estimator.estimate(totals[rows] / sizes[rows, None], sizes[rows]), sizes[rows, None]
        results[:, rows] = estimate.shares * size, estimate.variance * size**2, estimate.label_error * size

    # Likes move the shares by as much as they move the mean probabilities.
    weights = cells[["like_weight"]].to_numpy()
    liked_counts = (liked + (results[0] - totals) / sizes[:, None] * weights).clip(min=0)
    for pattern, values in zip(("{}", "{}_variance", "{}_error", "{}_liked"), (*results, liked_counts), strict=True):
        cells[named(pattern)] = values
    return cells.assign(corrected=corrected).drop(columns=["language", "like_weight"])


def roll_up(cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of `sentiment_shares`. Every period and scope is a sum of cells, so they agree with each other."""
    cells = cells.drop(columns="model_version")
    scopes = pd.concat([cells[cells["topic"] == ""], cells.assign(source="")], ignore_index=True)
    periods = [scopes.assign(period=period, day=starts) for period, starts in period_starts(scopes["day"]).items()]
    sums = pd.concat(periods).groupby(["period", "source", "topic", "day"]).sum()
    sizes = sums["scored"].to_numpy(float)
    shares, variance, error = (
        sums[named(each)].to_numpy() / sizes[:, None] for each in ("{}", "{}_variance", "{}_error")
    )
    low, high = interval(shares.clip(0, 1), sizes, variance / sizes[:, None] + error**2)
    liked = sums[named("{}_liked")].to_numpy()
    rows = sums[["scored"]].copy()
    rows[named("{}_share")], rows[named("{}_share_low")], rows[named("{}_share_high")] = shares.clip(0, 1), low, high
    rows[named("liked_{}_share")] = liked / liked.sum(axis=1, keepdims=True)
    rows["corrected_share"] = sums["corrected"] / sizes
    rows["corrected"] = (rows["corrected_share"] > 0).astype(int)
    covered = rows["corrected_share"] >= _COVERED_FROM
    rows["interval_kind"] = np.where(covered, "sampling and model error", "sampling error only")
    return rows.round(9).reset_index()
