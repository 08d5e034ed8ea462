"""Days on which a label's share rose beyond what its recent days explain.

A day is compared with the same source and the same line of model versions, so neither a new crawler nor a new model
is taken for a change of mood. The test reads mean probabilities, which are steadier than counts.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from moodvane.scoring.lineup import SENTIMENTS
from moodvane.settings import Alerts
from moodvane.trends.shares import CELL

COLUMNS = ["day", "source", "topic", "task", "label", "scored", "share", "baseline_share", "rise", "z_score"]
Z_SCORE = 2.55  # for all comments; chosen on dev splits, with benchmarks/alerts.py
Z_SCORE_OF_A_PART = 3.3  # sources and topics are many, and so are their chances of a false alert
_FULL_DAY = 500  # a busier day weighs no more than this in a baseline, so that one viral day does not become the norm
_FEWEST_DAYS = 4  # of past surprises, to judge the ordinary variation from
_SAME_EPISODE_DAYS = 3


def find_alerts(sums: pd.DataFrame, cells: pd.DataFrame, lineage: Callable[[str], str], rules: Alerts) -> pd.DataFrame:
    estimated = cells.melt(CELL, list(SENTIMENTS), "label", "estimated").assign(task="sentiment")
    sums = sums.merge(estimated, how="left")
    sums["estimated"] = sums["estimated"].fillna(sums["predicted"])
    sums["lineage"] = sums["model_version"].map(
        {version: lineage(version) for version in sums["model_version"].unique()}
    )
    sums["stratum"] = sums.groupby(["source", "lineage"]).ngroup()
    scopes = [sums.assign(source="")]
    if sums["source"].nunique() > 1:
        scopes.append(sums[sums["topic"] == ""])
    series, names = pd.concat(scopes, ignore_index=True), ["source", "topic", "task", "label"]
    series["busiest"] = series.groupby([*names, "day"])["scored"].transform("sum")
    series = series[series.groupby(names)["busiest"].transform("max") >= rules.min_comments]
    found = [(day, *name, *rest) for name, rows in series.groupby(names) for day, *rest in _rises(rows, rules)]
    return pd.DataFrame(found, columns=COLUMNS).round(dict.fromkeys(COLUMNS[-4:], 9))


def _rises(rows: pd.DataFrame, rules: Alerts) -> Iterator[tuple]:
    days, columns = np.unique(rows["day"].to_numpy("datetime64[D]"), return_inverse=True)
    strata = np.unique(rows["stratum"], return_inverse=True)[1]
    threshold = Z_SCORE_OF_A_PART if rows["source"].iloc[0] or rows["topic"].iloc[0] else Z_SCORE
    grid = np.zeros((4, strata.max() + 1, len(days)))
    for plane, name in zip(grid, ("scored", "probability_sum", "square_sum", "estimated"), strict=True):
        np.add.at(plane, (strata, columns), rows[name].to_numpy(float))
    opens = np.searchsorted(days, days - rules.baseline_days)  # the first day of each day's baseline

    def trailing(values: np.ndarray) -> np.ndarray:
        before = values.cumsum(axis=-1) - values
        return before - before[..., opens]

    with np.errstate(divide="ignore", invalid="ignore"):
        weight = np.minimum(1, _FULL_DAY / grid[0])
        past = trailing(grid * weight)
        usable = (trailing((grid[0] > 0) * 1) >= 2) & (past[0] >= min(rules.min_comments, _FULL_DAY)) & (grid[0] > 0)
        counts, total, squares, estimated = grid * usable
        mean, mean_square, past_share = np.where(usable, past[1:] / past[0], 0)
        scored = counts.sum(axis=0)
        surprise = (total - counts * mean).sum(axis=0) / scored
        # Halfway between the baseline's spread and the day's own: a rare label's spread grows with its share.
        spread = np.where(usable, (mean_square - mean**2 + squares / counts - (total / counts) ** 2) / 2, 0)
        sampling = np.where(usable, counts * spread * (1 + counts / past[0]), 0).sum(axis=0) / scored**2 + 1e-8
        wander, known = _ordinary_variation(surprise, sampling, scored, opens, rules.baseline_days)
        # A little wander is only the noise of its own estimate. Real wander is doubled, being known from few days.
        z_score = surprise / np.sqrt(sampling + 2 * (wander - 0.15 * sampling).clip(min=0))
        share, baseline = estimated.sum(axis=0) / scored, (counts * past_share).sum(axis=0) / scored
        risen = (z_score >= threshold * (1 + 2 / known)) & (share - baseline >= rules.min_change)

    last = None
    for place in np.flatnonzero(risen & (scored >= rules.min_comments) & (known >= _FEWEST_DAYS)):
        goes_on = last is not None and days[place] - days[last] <= _SAME_EPISODE_DAYS
        if not goes_on or share[place] - share[last] >= 2 * rules.min_change:
            figures = share[place], baseline[place], share[place] - baseline[place], z_score[place]
            yield pd.Timestamp(days[place]), int(scored[place]), *figures
        last = place


def _ordinary_variation(
    surprise: np.ndarray, sampling: np.ndarray, scored: np.ndarray, opens: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """The variance of each baseline's surprises beyond sampling, and the number of days behind it.

    The worst day is left out, so that one crisis does not hide the next.
    """

    def windows(values: np.ndarray) -> np.ndarray:
        return sliding_window_view(np.pad(np.nan_to_num(values), (width, 0)), width)[:-1]

    places = np.arange(len(opens))[:, None] - width + np.arange(width)
    weights = windows(np.minimum(scored, _FULL_DAY)) * (places >= opens[:, None])
    excess = weights * windows(surprise**2 - sampling)
    worst = np.arange(len(opens)), excess.argmax(axis=1)
    variance = (excess.sum(axis=1) - excess[worst]) / (weights.sum(axis=1) - weights[worst])
    return np.nan_to_num(variance).clip(min=0), (weights > 0).sum(axis=1)
