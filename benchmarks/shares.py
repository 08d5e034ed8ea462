"""Ways to turn a day's scores into its negative share, with and without 300 labels.

python benchmarks/shares.py DATA_FOLDER [--split dev]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import moodvane
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.scoring.model_info import read_info, shipped_path
from moodvane.trends.estimator import Estimator, interval

TRAINED = (
    "online_shopping_10_cats",
    "waimai_10k",
    "smp2020_ewect",
    "nlpcc_weibo_sentences",
    "tweeteval_sentiment",
    "googleplay_reviews",
)
UNSEEN = ("yelp_stars", "ncov100k_part_segmented")  # no shipped model is trained on these
LABELS, DAY_SIZE, DAYS, ROUNDS = 300, 400, 30, 40
COLUMNS = [f"sentiment_{label}" for label in SENTIMENTS]

Days = list[np.ndarray]  # row numbers


def scored(path: Path, splits: list[str]) -> pd.DataFrame:
    frame = pd.read_parquet(path)
    frame = frame[frame["split"].isin(splits)]
    frame["truth"] = frame["polarity" if "polarity" in frame else "label"].map(
        {label: place for place, label in enumerate(SENTIMENTS)}
    )
    frame = frame.join(moodvane.predict(frame["text"])[[*COLUMNS, "language"]])
    return frame.dropna(subset=["truth", COLUMNS[0]]).astype({"truth": int}).reset_index(drop=True)


def simulated(truth: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> Days:
    """Days with these negative shares; the other two classes keep their proportions."""
    negative, others = np.flatnonzero(truth == 0), np.flatnonzero(truth != 0)
    counts = random.binomial(DAY_SIZE, shares)
    return [
        np.concatenate([random.choice(negative, count), random.choice(others, DAY_SIZE - count)]) for count in counts
    ]


def expectation_maximisation(scores: np.ndarray, prior: np.ndarray) -> float:
    shares = prior
    for _ in range(50):
        weighted = scores * (shares / prior)
        shares = (weighted / weighted.sum(axis=1, keepdims=True)).mean(axis=0)
    return shares[0]


def adjusted(means: np.ndarray, confusion: np.ndarray) -> np.ndarray:
    shares = (means @ np.linalg.pinv(confusion)).clip(min=0)
    return shares[:, 0] / shares.sum(axis=1)


def estimates(frame: pd.DataFrame, days: Days, random: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """Each method's negative share for each day; last, the bounds of Moodvane's with labels."""
    scores, truth, everything = frame[COLUMNS].to_numpy(), frame["truth"].to_numpy(), np.concatenate(days)
    means, sizes = np.array([scores[day].mean(axis=0) for day in days]), np.array([len(day) for day in days])
    confusion = np.array(read_info(shipped_path(frame["language"].mode()[0])).tasks["sentiment"].confusion)
    prior = np.abs(np.linalg.svd(confusion.T - np.eye(3))[2][-1])  # the shares that it is calibrated for
    mean = scores[everything].mean(axis=0)
    yield "counting", np.array([(scores[day].argmax(axis=1) == 0).mean() for day in days])
    yield "averaged probabilities", means[:, 0]
    yield "adjusted counts", adjusted(means, confusion)
    yield "EM", np.array([expectation_maximisation(scores[day], prior / prior.sum()) for day in days])
    yield (
        "Moodvane",
        Estimator.unlabelled(mean, (scores[everything] ** 2).mean(axis=0)).estimate(means, sizes).shares[:, 0],
    )

    sample = random.choice(everything, LABELS, replace=False)
    present = np.unique(truth[sample])
    own = np.array([scores[sample][truth[sample] == each].mean(axis=0) for each in present])
    yield "adjusted counts, with labels", adjusted(means, own)
    yield "prediction-powered, with labels", means[:, 0] + ((truth[sample] == 0) - scores[sample, 0]).mean()
    estimate = Estimator.labelled(mean, scores[sample], truth[sample]).estimate(means, sizes)
    yield "Moodvane, with labels", estimate.shares[:, 0]
    yield "bounds", np.array(interval(estimate.shares, sizes, estimate.variance + estimate.label_error**2))[:, :, 0]


def measure(frame: pd.DataFrame, kind: str) -> dict[str, float]:
    """Mean error in points or, for a swing, the points of it that are shown."""
    random, truth, results = np.random.default_rng(0), frame["truth"].to_numpy(), defaultdict(list)
    for _ in range(ROUNDS):
        wanted = np.array([0.2] * (DAYS - 5) + [0.6] * 5) if kind == "swing" else random.uniform(0.1, 0.7, DAYS)
        if kind == "natural":
            days = [rows for rows in frame.groupby("period").indices.values() if len(rows) >= 50]
            wanted = np.array([(truth[day] == 0).mean() for day in days])
        else:
            days = simulated(truth, wanted, random)
        for name, shares in estimates(frame, days, random):
            if name == "bounds":
                results["covered by the 95% interval, %"].append(((shares[0] <= wanted) & (wanted <= shares[1])).mean())
            elif kind == "swing":
                results[name].append(shares[-5:].mean() - shares[:-5].mean())
            else:
                results[name].append(np.abs(shares - [(truth[day] == 0).mean() for day in days]).mean())
    return {name: 100 * float(np.mean(values)) for name, values in results.items()}


def print_table(title: str, columns: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(columns)
    print(f"\n| {title} | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    frames = {name: scored(arguments.data / f"{name}.parquet", [arguments.split]) for name in (*TRAINED, *UNSEEN)}
    short = {name: name.split("_")[0] + " (unseen)" * (name in UNSEEN) for name in frames}
    print_table("Swing of 40 points", {short[name]: measure(frame, "swing") for name, frame in frames.items()})
    print_table("Error on simulated days", {short[name]: measure(frame, "mixed") for name, frame in frames.items()})
    # Too few rows are held out to fill real days, so these are real months, and real product categories.
    play, shopping = frames["googleplay_reviews"], frames["online_shopping_10_cats"]
    natural = {
        "googleplay, by month": play.assign(period=play["created_at"].astype(str).str[:7]),
        "googleplay, by app": play.assign(period=play["topic"]),
        "shopping, by category": shopping.assign(period=shopping["category"]),
    }
    print_table("Error on natural groups", {name: measure(frame, "natural") for name, frame in natural.items()})


if __name__ == "__main__":
    main()
