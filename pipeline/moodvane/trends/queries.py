"""Reading trends back from the database."""

from typing import Any

import sqlalchemy as sa

from moodvane.errors import MoodvaneError
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.warehouse.database import rows

PERIOD_COLUMNS = {"day": "day", "week": "week", "month": "month"}
EVER = "0001-01-01", "9999-12-31"
_SHARES = ", ".join(f"{label}_share{end}" for label in SENTIMENTS for end in ("", "_low", "_high"))


def trend(
    connection: sa.Connection,
    task: str = "sentiment",
    period: str = "day",
    source: str = "",
    topic: str = "",
    first: str | None = None,
    last: str | None = None,
) -> list[dict[str, Any]]:
    """One row for each day, week or month that starts in the range. Sentiment has intervals; other tasks, counts."""
    bounds = {"first": first or EVER[0], "last": last or EVER[1], "source": source, "topic": topic}
    column = PERIOD_COLUMNS[period]
    if task == "sentiment":
        query = f"""
            SELECT day AS {column}, scored, {_SHARES}, positive_share - negative_share AS net_sentiment,
                corrected, interval_kind,
                (SELECT MAX(version_changed) FROM calendar AS c WHERE c.{column} = s.day) AS version_changed
            FROM sentiment_shares AS s
            WHERE period = :period AND source = :source AND topic = :topic AND day BETWEEN :first AND :last
            ORDER BY 1"""
        return rows(connection, query, period=period, **bounds)
    query = f"""
        SELECT c.{column} AS starts, label, SUM(scored) AS scored, SUM(predicted) AS predicted
        FROM {"topic_label_daily" if topic else "label_daily"} AS l JOIN calendar AS c ON c.day = l.day
        WHERE task = :task AND c.{column} BETWEEN :first AND :last
            {"AND source = :source" if source else ""} {"AND topic = :topic" if topic else ""}
        GROUP BY c.{column}, label ORDER BY 1, 2"""
    counts = rows(connection, query, task=task, **bounds)
    blank = dict.fromkeys(sorted({f"{row['label']}_{end}" for row in counts for end in ("scored", "share")}))
    found: dict[str, dict[str, Any]] = {}
    for row in counts:
        entry = found.setdefault(row["starts"], {column: row["starts"], "scored": 0, **blank})
        entry["scored"] = max(entry["scored"], row["scored"])
        entry[f"{row['label']}_share"] = row["predicted"] / row["scored"]
        entry[f"{row['label']}_scored"] = row["scored"]
    return list(found.values())


def check_known(connection: sa.Connection, **names: str) -> None:
    """A misspelt name would otherwise look like a quiet period."""
    for column, name in names.items():
        if name and (column, name) != ("task", "sentiment"):
            table = "topic_label_daily" if column == "topic" else "label_daily"
            known = list(connection.scalars(sa.text(f"SELECT DISTINCT {column} FROM {table} ORDER BY 1")))
            if name not in known:
                raise MoodvaneError(f"No {column} {name!r} is published. There are: {', '.join(known[:20]) or 'none'}.")


def alerts(connection: sa.Connection, first: str | None = None, last: str | None = None) -> list[dict[str, Any]]:
    query = "SELECT * FROM alerts WHERE day BETWEEN :first AND :last ORDER BY day, source, topic, task, label"
    return rows(connection, query, first=first or EVER[0], last=last or EVER[1])
