"""What a user waits for through each interface, by language, length of text, database and model family.

    python benchmarks/interfaces.py DATA_FOLDER [--parts texts families databases dags]

Every figure is seconds, start-up included. Needs the `test`, `airflow`, `transformers`, `postgres` and `mysql`
extras, PostgreSQL and MariaDB.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import sqlalchemy as sa
from harness import chinese_texts, english_texts, measure, moodvane, write_dump

from moodvane.home import Home
from moodvane.learning.tables import table
from moodvane.warehouse.schema import open_database
from moodvane_models.networks.families import FAMILIES

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support import servers  # noqa: E402

SMALL, LARGE, DAYS = 1_000, 50_000, 30
PARAMETERS = {
    "day": "2020-01-01",
    "first": "2020-01-01",
    "last": "2020-01-31",
    "share": 0.3,
    "topic": "hotel",
}  # of the example queries
STAGES = ["ingest", "plan", "score", "publish"]
JOINED = 10  # comments in a long text
IN_PYTHON = "import sys, pandas, moodvane; moodvane.predict(pandas.read_csv(sys.argv[1])['text'], model=sys.argv[2])"


def _scoring(dump: Path, home: Path, model: Path | str = "") -> list[float]:
    options = ["--model", model] if model else []
    return [
        moodvane("run", dump, "--home", home).seconds,
        moodvane("predict", dump, "--output", dump.with_suffix(".out.csv"), *options, "--home", home).seconds,
        measure(sys.executable, "-c", IN_PYTHON, dump, model).seconds,
    ]


def texts(data: Path, folder: Path) -> Iterator[list]:
    yield ["Texts", "`run`", "`predict`", "Python"]
    for language, corpus in (("Chinese", chinese_texts), ("English", english_texts)):
        short = corpus(data, LARGE)
        long = [" ".join(short[start : start + JOINED]) for start in range(0, LARGE, JOINED)]
        for number, each in enumerate((short[:SMALL], short, long)):
            dump = write_dump(folder / f"{language}{number}.csv", each, DAYS)
            title = f"{len(each):,} {language} of {round(sum(map(len, each)) / len(each), -1):,.0f} characters"
            yield [title, *_scoring(dump, dump.with_suffix(""))]


def families(data: Path, folder: Path) -> Iterator[list]:
    """`run` scores with the shipped models too, as the family is one more task."""
    yield ["Family, on Chinese comments", "`train`, 100 rows, 1 epoch", "`run`", "`predict`", "Python"]
    labels = folder / "labels.csv"
    pd.read_parquet(data / "waimai_10k.parquet").sample(100, random_state=0)[["text", "label"]].to_csv(labels)
    for family in FAMILIES:
        count, model, home = 100 if "bert" in family else LARGE, folder / family, folder / f"{family}-home"
        training = moodvane("train", labels, "--arch", family, "--task", "own", "--set", "epochs=1", "--output", model)
        home.mkdir()
        (home / "moodvane.toml").write_text(f"[tasks.own]\nmodel = '{model}'\n")
        dump = write_dump(folder / f"{family}.csv", chinese_texts(data, count), DAYS)
        yield [f"`{family}`, {count:,}", training.seconds, *_scoring(dump, home, model)]


def databases(data: Path, folder: Path) -> Iterator[list]:
    yield [f"Database, {LARGE:,} Chinese comments", "`run`", "`trends`", "Slowest example query"]
    dump = write_dump(folder / "stored.csv", chinese_texts(data, LARGE), DAYS)
    with ExitStack() as stack:
        urls = {"SQLite": "sqlite:///moodvane.db"}
        for name, server in (("PostgreSQL", servers.postgres), ("MariaDB", servers.mariadb)):
            urls[name] = stack.enter_context(server()).new_database()
        for name, url in urls.items():
            (home := folder / name).mkdir()
            (home / "moodvane.toml").write_text(f'database = "{url}"\n')
            commands = [moodvane(*words, "--home", home).seconds for words in (("run", dump), ("trends",))]
            queries = []
            with open_database(Home.existing(home)).transaction() as connection:
                for query in (ROOT / "sql" / "queries").glob("*.sql"):
                    start = time.perf_counter()
                    connection.execute(sa.text(query.read_text("utf-8")), PARAMETERS).all()
                    queries.append(time.perf_counter() - start)
            yield [name, *commands, max(queries)]


def dags(data: Path, folder: Path) -> Iterator[list]:
    """Through `airflow dags test`, which runs one task at a time."""
    yield ["DAG, on Chinese comments", f"{SMALL:,}", f"{LARGE:,}"]
    dumps = [write_dump(folder / f"{count}.csv", chinese_texts(data, count), DAYS) for count in (SMALL, LARGE)]
    settings = f"AIRFLOW__CORE__DAGS_FOLDER={ROOT / 'dags'}", "AIRFLOW__CORE__LOAD_EXAMPLES=False"
    airflow = f"AIRFLOW_HOME={folder / 'airflow'}", *settings, sys.executable, "-m", "airflow"
    measure("env", *airflow, "db", "migrate")
    for dag, conf in (("nightly", {}), ("backfill", {"first_day": "2020-01-01", "last_day": "2020-01-31"})):
        seconds = []
        for dump in dumps:
            (inbox := folder / f"{dag}-{dump.stem}" / "inbox").mkdir(parents=True)
            os.utime(shutil.copy(dump, inbox), (0, 0))  # as if written long ago
            command = "dags", "test", f"moodvane_{dag}", "--conf", json.dumps(conf)
            seconds.append(measure("env", f"MOODVANE_HOME={inbox.parent}", *airflow, *command).seconds)
        yield [f"`moodvane_{dag}`", *seconds]
    for dag, commands in (("nightly", [*STAGES, "drivers", "report", "status"]), ("backfill", STAGES)):
        seconds = []
        for dump in dumps:
            home = folder / f"bare-{dag}-{dump.stem}"
            seconds.append(
                sum(moodvane(each, *[dump] * (each == "ingest"), "--home", home).seconds for each in commands)
            )
        yield [f"the commands of `moodvane_{dag}`, without Airflow", *seconds]


def main() -> None:
    parts = {part.__name__: part for part in (texts, families, databases, dags)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", default=list(parts), choices=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            head, *rows = parts[name](arguments.data, Path(folder))
        cells = [[title, *(f"{each:.{2 if each < 1 else 1}f}" for each in seconds)] for title, *seconds in rows]
        print(table(head, cells), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
