"""How often a real rise alerts on its first day, and how often a quiet day does, on streams of real comments.

python benchmarks/alerts.py DATA_FOLDER [--split dev]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from shares import COLUMNS, TRAINED, UNSEEN, scored, simulated

from moodvane.scoring.lineup import SENTIMENTS
from moodvane.settings import Alerts
from moodvane.trends.alerts import find_alerts
from moodvane.trends.shares import estimate_cells

STREAMS, QUIET_DAYS, USUAL, RISEN = 200, 35, 0.25, 0.40
FIRST_JUDGED = 6  # a series needs this many days before it can alert
START = pd.Timestamp("2024-01-01")


def daily_sums(scores: np.ndarray, days: list[np.ndarray]) -> pd.DataFrame:
    rows = [
        (
            START + pd.Timedelta(days=place),
            label,
            len(day),
            (scores[day].argmax(axis=1) == column).sum(),
            values.sum(),
            values @ values,
        )
        for place, day in enumerate(days)
        for column, (label, values) in enumerate(zip(SENTIMENTS, scores[day].T, strict=True))
    ]
    sums = pd.DataFrame(rows, columns=["day", "label", "scored", "predicted", "probability_sum", "square_sum"])
    sums = sums.assign(source="s", topic="", task="sentiment", model_version="v", language="zh")
    return sums.assign(like_weight=sums["scored"], like_probability_sum=sums["probability_sum"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    print("| Comments from | Caught on the first day | False alerts in 100 quiet days |\n|---|---|---|")
    for name in (*TRAINED, *UNSEEN):
        frame, random = scored(arguments.data / f"{name}.parquet", [arguments.split]), np.random.default_rng(0)
        caught = false = 0
        for _ in range(STREAMS):
            days = simulated(frame["truth"].to_numpy(), np.array([USUAL] * QUIET_DAYS + [RISEN]), random)
            sums = daily_sums(frame[COLUMNS].to_numpy(), days)
            found = find_alerts(sums, estimate_cells(sums, {}), str, Alerts())
            on_the_day = found["day"] == sums["day"].max()
            caught += (on_the_day & (found["label"] == "negative")).any()
            false += (~on_the_day).sum()
        print(
            f"| {name} | {caught / STREAMS:.1%} | {100 * false / STREAMS / (QUIET_DAYS - FIRST_JUDGED):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
