"""How time and memory grow with a home's size, and what each command costs on a large one.

python benchmarks/scale.py DATA_FOLDER [--parts growth days year refresh]
"""

import argparse
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

from harness import Cost, chinese_texts, measure, moodvane, write_dump

TOPICS = {"hotel": ["酒店", "房间"], "phone": ["手机"], "film": ["电影", "剧情"], "delivery": ["快递", "物流"]}


def show(name: str, cost: Cost, remark: str = "") -> Cost:
    print(
        f"| {name} | {cost.seconds:.2f} | {f'{cost.megabytes:,.0f}' if cost.megabytes else ''} | {remark} |", flush=True
    )
    return cost


def growth(data: Path, folder: Path) -> None:
    texts = chinese_texts(data, 5_010_000)
    small, large = (
        write_dump(folder / "small.csv", texts[:500_000], 1),
        write_dump(folder / "large.csv", texts[:5_000_000], 1),
    )
    extra = write_dump(folder / "extra.csv", texts[5_000_000:], 1, 5_000_000)
    del texts
    first = show("`run`, 500,000 on one day", moodvane("run", small, "--home", folder / "small", memory=True))
    second = moodvane("run", large, "--home", folder / "large", memory=True)
    show("`run`, 5,000,000 on one day", second, f"{second.seconds / first.seconds:.1f}x the time")
    empty = show("`run`, 10,000 into an empty home", moodvane("run", extra, "--home", folder / "empty"))
    added = moodvane("run", extra, "--home", folder / "large")
    show("`run`, 10,000 onto that day of 5,000,000", added, f"{added.seconds / empty.seconds:.2f}x the time")
    show("`run` there, with nothing new", moodvane("run", large, extra, "--home", folder / "large"))
    show("`--help`", moodvane("--help"))


def days(data: Path, folder: Path) -> None:
    texts = chinese_texts(data, 50_000)
    few, many = (
        moodvane("run", write_dump(folder / f"{count}.csv", texts, count), "--home", folder / f"{count}")
        for count in (5, 1500)
    )
    show("`run`, 50,000 over 5 days", few)
    show("`run`, 50,000 over 1,500 days", many, f"{many.seconds / few.seconds:.2f}x the time")


def year(data: Path, folder: Path) -> None:
    home, dump = folder / "year", write_dump(folder / "year.csv", chinese_texts(data, 1_000_000), 365)
    home.mkdir()
    topics = "".join(f"[topics.{name}]\ninclude = {words}\n" for name, words in TOPICS.items())
    (home / "moodvane.toml").write_text(f"[refresh]\ndays = 365\n{topics}", "utf-8")
    show("`run`, 1,000,000 over a year, 4 topics", moodvane("run", dump, "--home", home, memory=True))
    with sqlite3.connect(home / "moodvane.db") as database:
        times = {}
        for (view,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
            start = time.perf_counter()
            database.execute(f"SELECT * FROM {view}").fetchall()
            times[view] = time.perf_counter() - start
    show("the slowest view there", Cost(max(times.values()), 0), f"{max(times.values()) * 1000:.0f} ms")
    cost = moodvane("report", "--home", home)
    show("`report` there", cost, f"{(home / 'report.html').stat().st_size / 1e6:.1f} MB")
    for command in (["trends"], ["status"], ["drivers"], ["labels", "sample", "--output", folder / "labels.csv"]):
        show(f"`{' '.join(command[:2])}` there", moodvane(*command, "--home", home))
    small = write_dump(folder / "one.csv", ["很好"], 1)
    show("`predict`, one comment", moodvane("predict", small, "--output", folder / "out.csv", "--home", home))
    show("`moodvane.predict`, one comment", measure(sys.executable, "-c", "import moodvane; moodvane.predict('很好')"))
    dump = write_dump(folder / "many.csv", chinese_texts(data, 200_000), 1)
    show("`predict`, 200,000 to CSV", moodvane("predict", dump, "--output", folder / "out.csv", "--home", home))


def refresh(_data: Path, folder: Path) -> None:
    """Needs `year`."""
    show("`refresh` over those 1,000,000", moodvane("refresh", "--home", folder / "year", memory=True))


def main() -> None:
    parts = {part.__name__: part for part in (growth, days, year, refresh)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", default=list(parts), choices=list(parts))
    arguments = parser.parse_args()
    print("| Work | Seconds | Peak MB | |\n" + "|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts:
            parts[name](arguments.data, Path(folder))


if __name__ == "__main__":
    main()
