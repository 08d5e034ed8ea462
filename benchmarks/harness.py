"""What the speed benchmarks share: corpora of distinct real texts, and timing a command."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

CHINESE = ("online_shopping_10_cats", "douban_movie_stars", "smp2020_ewect", "weibo2018", "chnsenticorp")


def chinese_texts(data: Path, count: int, seed: int = 0) -> list[str]:
    """About 70 characters each: two real comments of 25 to 45, joined. No two are alike."""
    texts = pd.concat([pd.read_parquet(data / f"{name}.parquet")["text"] for name in CHINESE]).drop_duplicates()
    parts = texts[texts.str.len().between(25, 45) & ~texts.str.contains("@")].tolist()
    pairs = np.random.default_rng(seed).choice(len(parts) ** 2, count, replace=False)
    return [f"{parts[pair // len(parts)]}，{parts[pair % len(parts)]}" for pair in pairs.tolist()]


def english_texts(data: Path, count: int, seed: int = 0) -> list[str]:
    """The first half of one real tweet and the second half of another. No two are alike."""
    tweets = [text.split() for text in pd.read_parquet(data / "tweeteval_sentiment.parquet")["text"].unique()]
    pairs = np.random.default_rng(seed).integers(len(tweets), size=(count + count // 10 + 10, 2)).tolist()
    halves = (tweets[a][: len(tweets[a]) // 2] + tweets[b][len(tweets[b]) // 2 :] for a, b in pairs)
    return list(dict.fromkeys(map(" ".join, halves)))[:count]


def write_dump(path: Path, texts: list[str], days: int, first_id: int = 0, **columns: list) -> Path:
    """A CSV in which the days are mixed."""
    seconds = np.random.default_rng(first_id).integers(days * 86400, size=len(texts))
    ids, times = (np.arange(len(texts)) + first_id + 10**11) * 10 + 1, np.datetime64("2020-01-01T00:00:00") + seconds
    pyarrow.csv.write_csv(pa.table({"comment_id": ids, "created_at": times, "text": texts, **columns}), path)
    return path


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak, over all its processes, with shared pages counted once


def measure(*command: object, memory: bool = False) -> Cost:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while memory and process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]))
        except psutil.Error:
            continue
        time.sleep(0.5)
    _, errors = process.communicate()
    if process.returncode:
        sys.exit(errors.decode())
    return Cost(time.perf_counter() - start, peak / 1e6)


def moodvane(*arguments: object, memory: bool = False) -> Cost:
    return measure(sys.executable, "-m", "moodvane", *arguments, memory=memory)
