"""How fast dumps are read, and in how much memory.

    python benchmarks/ingest.py DATA                 # rows a second, by shape of file
    python benchmarks/ingest.py DATA --gigabytes 2   # peak memory of `moodvane ingest` on one big CSV

DATA holds online_shopping_10_cats.parquet and googleplay_reviews.parquet, whose texts fill the generated dumps.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, cycle, islice
from pathlib import Path

import pyarrow.parquet as pq

from moodvane.ingest.comments import read_comments
from moodvane.ingest.options import ReadOptions

ISO, SLASHES, TWITTER = "%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%a %b %d %H:%M:%S +0000 %Y"
SHAPES = [  # name, language, ending, has ids, time format
    ("CSV, Chinese", "zh", ".csv", True, ISO),
    ("CSV, Chinese, no ids", "zh", ".csv", False, ISO),
    ("CSV, Chinese, 2024/05/15 times", "zh", ".csv", True, SLASHES),
    ("CSV, English", "en", ".csv", True, ISO),
    ("JSON Lines, Chinese", "zh", ".jsonl", True, ISO),
    ("JSON Lines, English, Twitter's times", "en", ".jsonl", True, TWITTER),
]
TEXTS = {"zh": "online_shopping_10_cats.parquet", "en": "googleplay_reviews.parquet"}


def rows(texts: list[str], with_ids: bool, time_format: str) -> Iterator[dict[str, str | int]]:
    """Endless distinct comments, three seconds apart."""
    for number, text in zip(count(), cycle(texts)):
        posted = datetime.fromtimestamp(1_700_000_000 + 3 * number, UTC).strftime(time_format)
        row = {"text": f"{text} {number}", "created_at": posted, "likes": number % 97}
        yield {"id": str(4_900_000_000_000_001 + number), "user": f"u{number % 9973}", **row} if with_ids else row


def write(path: Path, source: Iterator[dict[str, str | int]], max_bytes: float = float("inf")) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        while file.tell() < max_bytes and (block := list(islice(source, 10_000))):
            if path.suffix == ".jsonl":
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in block)
                continue
            if not file.tell():
                table.writerow(block[0])
            table.writerows(row.values() for row in block)


def ingest(path: Path) -> tuple[int, float]:
    """The rows that `moodvane ingest` stores in a new home, and its seconds from start to exit."""
    with tempfile.TemporaryDirectory(dir=path.parent) as home:
        command = [sys.executable, "-m", "moodvane", "ingest", str(path), "--home", home, "--timezone", "UTC", "--json"]
        start = time.perf_counter()
        result = subprocess.run(command, check=True, capture_output=True)
        return json.loads(result.stdout)["stored"], time.perf_counter() - start


def speed(texts: dict[str, list[str]], folder: Path, total: int, only: str) -> None:
    print(f"{'rows a second':40}{'reading':>10}{'ingest':>10}")
    for name, language, ending, with_ids, time_format in SHAPES:
        if not name.endswith(only):
            continue
        path = folder / f"dump{ending}"
        write(path, islice(rows(texts[language], with_ids, time_format), total))
        start = time.perf_counter()
        read = sum(len(chunk.comments) for chunk in read_comments(str(path), ReadOptions()))
        reading = time.perf_counter() - start
        stored, whole = ingest(path)
        assert read == stored == total
        print(f"{name:40}{total / reading:10,.0f}{total / whole:10,.0f}", flush=True)


def memory(texts: list[str], folder: Path, gigabytes: float) -> None:
    """Without ids, the costlier case: every row's hash is kept, to number identical rows."""
    path = folder / "dump.csv"
    write(path, rows(texts, False, ISO), gigabytes * 2**30)
    stored, seconds = ingest(path)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{path.stat().st_size / 2**30:.2f} GB, {stored:,} rows: {seconds:.0f} s, peak memory {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--only", default="", help="just the shapes whose names end in this")
    parser.add_argument("--gigabytes", type=float)
    arguments = parser.parse_args()
    texts = {language: pq.read_table(arguments.data / name)["text"].to_pylist() for language, name in TEXTS.items()}
    with tempfile.TemporaryDirectory() as folder:
        if arguments.gigabytes:
            memory(texts["zh"], Path(folder), arguments.gigabytes)
        else:
            speed(texts, Path(folder), arguments.rows, arguments.only)


if __name__ == "__main__":
    main()
