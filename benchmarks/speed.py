"""Moodvane beside the alternatives, in one run on the same cores. Needs the `bench` and `transformers` extras.

python benchmarks/speed.py DATA_FOLDER [--parts run tweets peers model] [--comments N...] [--tweets N...] [--plot FILE]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
import pandas as pd

DAYS = 30
POLAR_SETS = {
    "zh": ("online_shopping_10_cats", "waimai_10k", "weibo2018"),
    "en": ("sst2", "googleplay_reviews", "tweeteval_sentiment"),
}
POLAR_ROWS = 300  # of each set

Polarity = Callable[[list[str]], list[bool]]


def whole_runs(data: Path, sizes: list[int], folder: Path) -> None:
    print("| Chinese comments | `moodvane run` | Textbook script | Ratio |\n" + "|---" * 4 + "|")
    for size in sizes:
        dump = harness.write_dump(folder / f"{size}.csv", harness.chinese_texts(data, size), DAYS)
        ours = harness.moodvane("run", dump, "--home", folder / f"home-{size}").seconds
        theirs = harness.measure(sys.executable, Path(__file__).with_name("textbook.py"), dump, folder / "t.db").seconds
        print(f"| {size:,} | {ours:.1f} s | {theirs:.0f} s | {theirs / ours:.1f}x |", flush=True)


def tweets(data: Path, sizes: list[int], folder: Path) -> None:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    print("\n| English tweets | `moodvane run` | On one core | VADER, scoring alone, one core |\n" + "|---" * 4 + "|")
    for size in sizes:
        texts = harness.english_texts(data, size)
        dump = harness.write_dump(folder / "tweets.csv", texts, DAYS)
        ours = harness.moodvane("run", dump, "--home", folder / f"tweets-{size}").seconds
        start, vader = time.perf_counter(), SentimentIntensityAnalyzer()
        for text in texts:
            vader.polarity_scores(text)
        theirs = time.perf_counter() - start
        pinned = "taskset", "-c", "0", sys.executable, "-m", "moodvane"
        alone = harness.measure(*pinned, "run", dump, "--home", folder / f"pinned-{size}").seconds
        print(f"| {len(texts):,} | {ours:.1f} s | {alone:.1f} s | {theirs:.1f} s |", flush=True)


def contenders(language: str) -> dict[str, tuple[Polarity, int]]:
    """Each one's way to say whether texts are positive, and how many texts to time it on."""
    import transformers

    import moodvane

    def ours(texts: list[str]) -> list[bool]:
        frame = moodvane.predict(texts)
        return (frame["sentiment_positive"] > frame["sentiment_negative"]).tolist()

    def pipeline(name: str) -> Polarity:
        classify = transformers.pipeline("text-classification", name, truncation=True, max_length=128, batch_size=16)
        return lambda texts: [result["label"] == "POSITIVE" for result in classify(texts)]

    if language == "zh":
        from snownlp import SnowNLP

        return {
            "Moodvane": (ours, 100_000),
            "SnowNLP": (lambda texts: [SnowNLP(text).sentiments > 0.5 for text in texts], 500),
            "bert-base-chinese, untuned": (pipeline("google-bert/bert-base-chinese"), 96),
        }
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer()
    return {
        "Moodvane": (ours, 100_000),
        "VADER": (lambda texts: [vader.polarity_scores(text)["compound"] >= 0 for text in texts], 30_000),
        "DistilBERT SST-2": (pipeline("distilbert/distilbert-base-uncased-finetuned-sst-2-english"), 320),
    }


def peers(data: Path) -> pd.DataFrame:
    rows = []
    for language, corpus in (("zh", harness.chinese_texts), ("en", harness.english_texts)):
        sets = [
            pd.read_parquet(data / f"{name}.parquet").query("split == 'test' and label != 'neutral'")
            for name in POLAR_SETS[language]
        ]
        held = pd.concat([each.sample(POLAR_ROWS, random_state=0) for each in sets])
        for name, (is_positive, count) in contenders(language).items():
            judged = held[:1] if "untuned" in name else held  # this also warms it up
            right = np.array(is_positive(judged["text"].tolist())) == (judged["label"] == "positive")
            texts, start = corpus(data, count), time.perf_counter()
            is_positive(texts)
            rows.append(
                (
                    language,
                    name,
                    count / (time.perf_counter() - start),
                    right.mean() * 100 if len(right) > 1 else np.nan,
                )
            )
    print("\n| Language | From Python | Comments/s | Polar accuracy |\n" + "|---" * 4 + "|")
    for language, name, rate, accuracy in rows:
        print(f"| {language} | {name} | {rate:,.0f} | {'' if np.isnan(accuracy) else f'{accuracy:.1f}'} |", flush=True)
    return pd.DataFrame(rows, columns=["language", "name", "rate", "accuracy"])


def plot(results: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 3.6), layout="constrained").subplots()
    for language, rows in results.dropna().groupby("language"):
        axes.scatter(rows["rate"], rows["accuracy"], label={"zh": "Chinese", "en": "English"}[language])
        for row in rows.itertuples():
            axes.annotate(
                row.name,
                (row.rate, row.accuracy),
                (-7, -8 if language == "zh" else 2),
                textcoords="offset points",
                ha="right",
                va="center",
            )
    axes.set(xscale="log", xlim=(5, 1e5), xlabel="Comments a second", ylabel="Polar accuracy, %")
    axes.grid(alpha=0.25)
    axes.legend(loc="lower left")
    axes.figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", default=["run", "tweets", "peers", "model"])
    parser.add_argument("--comments", nargs="+", type=int, default=[200_000, 500_000])
    parser.add_argument("--tweets", nargs="+", type=int, default=[300_000, 1_000_000])
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        warm_up = harness.write_dump(folder / "warm.csv", ["很好", "fine!"], 1)
        harness.moodvane("run", warm_up, "--home", folder / "warm")  # compiles the kernels, once for an installation
        if "run" in arguments.parts:
            whole_runs(arguments.data, arguments.comments, folder)
        if "tweets" in arguments.parts:
            tweets(arguments.data, arguments.tweets, folder)
    if "peers" in arguments.parts:
        results = peers(arguments.data)
        if arguments.plot:
            plot(results, arguments.plot)
    if "model" in arguments.parts:
        import model_speed

        print()
        model_speed.main()


if __name__ == "__main__":
    main()
