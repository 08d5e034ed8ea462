"""One self-contained page: the data as JSON, and the script that draws it."""

import base64
import hashlib
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2
import sqlalchemy as sa

from moodvane.drivers.find import Drivers, find_drivers, main_topics
from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.output import replacing
from moodvane.text.characters import fold_in_place
from moodvane.trends.queries import EVER, PERIOD_COLUMNS, alerts, trend
from moodvane.warehouse.database import rows
from moodvane.warehouse.schema import open_database

MOST_COMMENTS = 4_500
_SHOWN_BYTES = 360  # of each comment; with MOST_COMMENTS this keeps the page small enough to mail


def write_report(home: Home, output: Path, first: str | None, last: str | None, language: str) -> None:
    with open_database(home).transaction() as connection:
        data = _data(home, connection, first, last)
    words = tomllib.loads(_asset("words.toml"))[language]
    script = f"{_asset('vendor/uPlot.iife.min.js')}\n{_asset('charts.js')}\n{_asset('report.js')}"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.from_string(_asset("report.html")).render(
        language=language,
        words=words,
        data=data | {"words": words},
        style=_asset("vendor/uPlot.min.css") + _asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(output) as path:
        path.write_text(page, "utf-8", newline="\n")


def _asset(name: str) -> str:
    return files("moodvane.report").joinpath(name).read_text("utf-8")


def _data(home: Home, connection: sa.Connection, first: str | None, last: str | None) -> dict[str, Any]:
    query = "SELECT * FROM calendar WHERE day BETWEEN :first AND :last ORDER BY day LIMIT 1"
    opening = rows(connection, query, first=first or EVER[0], last=last or EVER[1])
    if not opening and (first or last):
        raise MoodvaneError(f"{home.path}: no scored comments on these days. `moodvane status` shows the days it has.")
    topics = main_topics(home, connection, first, last)
    scopes = []
    for topic in ("", *topics):
        series = {}
        for period in PERIOD_COLUMNS:
            start = opening[0][period] if opening else None
            series[period] = {
                task: _columns(trend(connection, task, period, topic=topic, first=start, last=last))
                for task in ("sentiment", "toxicity")
            }
        scopes.append({"topic": topic, "series": series})
    quality = rows(connection, "SELECT day, copied_share FROM quality_daily WHERE copied_share >= 0.1")
    return {
        "timezone": connection.scalar(sa.text("SELECT timezone FROM publication")) or "UTC",
        "scopes": scopes,
        "alerts": alerts(connection, first, last),
        "copied": {row["day"]: round(row["copied_share"], 3) for row in quality},
        "days": _days(find_drivers(home, connection, first, last, topics, MOST_COMMENTS), ["", *topics]),
    }


def _columns(found: list[dict[str, Any]]) -> dict[str, list]:
    """Rows as columns, which are smaller."""
    if not found:
        return {}
    period = next(iter(found[0]))
    columns = {"start": [row[period] for row in found]}
    for name in found[0].keys() - {period, "net_sentiment", "interval_kind"}:
        if not name.endswith("_scored"):
            columns[name] = [_shown(row, name) for row in found]
    if "interval_kind" in found[0]:
        columns["model_error"] = [int("model" in row["interval_kind"]) for row in found]
    return dict(sorted(columns.items()))


def _shown(row: dict[str, Any], name: str) -> Any:
    if not isinstance(row[name], float):
        return row[name]
    # An English-only label is left out where English is just a stray comment or two.
    scored = row.get(f"{name.removesuffix('_share')}_scored", row["scored"])
    return round(row[name], 3) if scored * 20 >= row["scored"] else None


def _days(drivers: Drivers, topics: list[str]) -> dict[str, Any]:
    """Terms and comments, under "day scope label"."""
    cells: dict[str, Any] = defaultdict(lambda: defaultdict(list))
    for row in drivers.terms.itertuples():
        cells[f"{row.day} {topics.index(row.topic)} {row.label}"]["terms"].append(
            [row.term, round(row.share, 3), round(row.baseline_share, 3)]
        )
    for row in drivers.comments.itertuples():
        cells[f"{row.day} {topics.index(row.topic)} {row.label}"]["comments"].append(
            [row.likes, *highlighted(row.text, row.words)]
        )
    return cells


def highlighted(text: str, words: list[str]) -> list[str]:
    """The start of a text in pieces, of which every second one is one of the words."""
    shown = text.encode()[:_SHOWN_BYTES].decode(errors="ignore")
    shown += "…" * (len(shown) < len(text))
    folded, cuts = fold_in_place(shown), [0]
    for start, stop in sorted(span for word in words for span in _spans(folded, word)):
        if start >= cuts[-1]:
            cuts += [start, stop]
    cuts.append(len(shown))
    return [shown[start:stop] for start, stop in pairwise(cuts)]


def _spans(text: str, word: str) -> Iterator[tuple[int, int]]:
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        beside = text[start - 1 : start] + text[start + len(word) :][:1]
        if not word.isascii() or not any("a" <= each <= "z" for each in beside):
            yield start, start + len(word)
