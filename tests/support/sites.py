"""A home to test with, and made-up comments. All the text here is model-written."""

import csv
import json
import os
import random
import subprocess
import sys
from datetime import date, timedelta

from typer.testing import CliRunner

from moodvane.cli.main import app
from moodvane.home import Home
from moodvane.warehouse.database import Database, rows

PHRASES = {
    "positive": [
        "非常满意，质量很好",
        "太好吃了，强烈推荐",
        "I love it, excellent quality",
        "wonderful service, thank you so much",
    ],
    "negative": [
        "太差了，非常失望",
        "垃圾，再也不买了",
        "terrible, the worst I ever bought",
        "awful service, I hate it",
    ],
}
TABLES = {
    "comments": "source, comment_id",
    "label_daily": "day, source, task, label, model_version",
    "topic_label_daily": "day, topic, source, task, label, model_version",
    "sentiment_trend": "day",
    "quality_daily": "day",
    "alerts": "day, source, topic, task, label",
}


def comments(count, day="2024-05-01", days=1, negative=0.3, seed=0):
    """Rows of id, time and text, with ids that differ from seed to seed."""
    draw = random.Random(seed)
    return [
        (
            f"{seed + 1}{number:010d}7",
            f"{date.fromisoformat(day) + timedelta(number % days)} {draw.randrange(24):02}:{draw.randrange(60):02}:00",
            f"{draw.choice(PHRASES['negative' if draw.random() < negative else 'positive'])} {draw.randrange(10**6)}",
        )
        for number in range(count)
    ]


class Site:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "home"
        self.path.mkdir(parents=True)

    @property
    def home(self):
        return Home(self.path)

    def configure(self, text):
        with (self.path / "moodvane.toml").open("a", encoding="utf-8") as file:
            file.write(text + "\n")

    def write(self, name, table, header=("comment_id", "created_at", "text")):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *table])
        return path

    def invoke(self, *arguments):
        """Runs a command in this process. A MoodvaneError is raised as it is."""
        return CliRunner().invoke(app, [*map(str, arguments), "--home", str(self.path)], catch_exceptions=False)

    def __call__(self, *arguments, exit_code=0):
        result = self.invoke(*arguments, "--json")
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout)

    def command(self, *arguments):
        return [sys.executable, "-m", "moodvane", *map(str, arguments), "--home", str(self.path)]

    def shell(self, *arguments, **options):
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, **options)

    def sql(self, query, **parameters):
        with Database(self.home).transaction() as connection:
            return rows(connection, query, **parameters)

    def column(self, query, **parameters):
        return [next(iter(row.values())) for row in self.sql(query, **parameters)]

    def per_day(self):
        return {row["day"]: row["n"] for row in self.sql("SELECT day, COUNT(*) AS n FROM comments GROUP BY day")}

    def contents(self):
        """All that an analyst sees, as one flat dict for pytest.approx."""
        return {
            (table, place, name): value
            for table, order in TABLES.items()
            for place, row in enumerate(self.sql(f"SELECT * FROM {table} ORDER BY {order}"))
            for name, value in row.items()
            if name != "row_id"
        }


def age(path, seconds):
    changed = path.stat().st_mtime - seconds
    os.utime(path, (changed, changed))
    return path
