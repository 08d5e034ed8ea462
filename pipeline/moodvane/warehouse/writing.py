"""The writes of a publish."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from moodvane.home import Home
from moodvane.labels.scored import labelled_scores
from moodvane.labels.stored import Labels
from moodvane.lake.slices import read_slices
from moodvane.progress import Progress
from moodvane.scoring.store import ModelStore
from moodvane.text.topics import Topics
from moodvane.trends.alerts import find_alerts
from moodvane.trends.calendar import calendar
from moodvane.trends.shares import estimate_cells, roll_up
from moodvane.warehouse.bulk import insert
from moodvane.warehouse.copies import copied_daily
from moodvane.warehouse.database import sql_file
from moodvane.warehouse.publish import Backlog
from moodvane.warehouse.tallies import COMMENT_COLUMNS, Tallies

_ROLLUPS = ("label_daily", "topic_label_daily", "volume_daily")
_SUMS = "day, source, task, label, model_version, language, scored, predicted, probability_sum, square_sum, like_weight, like_probability_sum"  # noqa: E501


def replace_days(home: Home, connection: sa.Connection, todo: Backlog, days: Sequence[str], progress: Progress) -> None:
    """Replace the stale slices of these days, and sum the days again. Adding to a large day does not rewrite it."""
    if not days:
        return
    wanted = set(days)
    slices = [each for each in todo.stale if each.day in wanted]
    keys = [(each.day, each.segment.number) for each in slices]
    old = [
        {"day": each.day, "segment": each.segment.number, "first": each.row_ids[0], "last": each.row_ids[-1]}
        for each, key in zip(slices, keys, strict=True)
        if key in todo.replaced
    ]
    if old:
        _delete(connection, ("comments", "comment_topics"), "row_id BETWEEN :first AND :last", old)
        _delete(
            connection, ("slice_labels", "slice_volume", "published_slices"), "day = :day AND segment = :segment", old
        )
    topics, done, total = Topics(home.settings.topics), 0, sum(each.live for each in slices)
    for table, lineup in read_slices(home.lake, slices, COMMENT_COLUMNS):
        for name, rows in Tallies(table, lineup, topics).tables():
            insert(connection, name, rows)
        progress("Publishing", done := done + len(table), total)
    stamps = [{"day": day, "segment": segment, "stamp": todo.stamps[day, segment]} for day, segment in keys]
    insert(connection, "published_slices", pa.Table.from_pylist(stamps))

    runs = (
        list(run) for inside, run in groupby(sorted({each.day for each in todo.slices}), wanted.__contains__) if inside
    )
    ranges = [{"first": run[0], "last": run[-1]} for run in runs]
    _delete(
        connection, (*_ROLLUPS, "copied_daily", "drivers", "telling_comments"), "day BETWEEN :first AND :last", ranges
    )
    for name in _ROLLUPS:
        connection.execute(sa.text(sql_file(f"rollups/{name}")), ranges)
    insert(connection, "copied_daily", copied_daily(home.lake, [each for each in todo.slices if each.day in wanted]))


def replace_trends(home: Home, connection: sa.Connection, labels: Labels) -> None:
    """Work out every share and alert again from the daily sums: any day may inform the others."""
    query = f"SELECT '' AS topic, {_SUMS} FROM label_daily UNION ALL SELECT topic, {_SUMS} FROM topic_label_daily"
    sums = pd.read_sql_query(sa.text(query), connection, parse_dates=["day"])
    _delete(connection, ("calendar", "sentiment_shares", "alerts"), "1 = 1", [{}])
    if sums.empty:
        return
    store = ModelStore(home)
    versions = sums.loc[sums["task"] == "sentiment", "model_version"].unique()
    cells = estimate_cells(sums, labelled_scores(home, store, labels, versions))
    results = {
        "calendar": calendar(sums),
        "sentiment_shares": roll_up(cells),
        "alerts": find_alerts(sums, cells, store.lineage, home.settings.alerts),
    }
    for name, frame in results.items():
        table = pa.Table.from_pandas(frame, preserve_index=False)
        dated = [field.with_type(pa.date32()) if pa.types.is_timestamp(field.type) else field for field in table.schema]
        insert(connection, name, table.cast(pa.schema(dated)))


def _delete(connection: sa.Connection, tables: Sequence[str], where: str, parameters: list[dict]) -> None:
    for table in tables:
        connection.execute(sa.text(f"DELETE FROM {table} WHERE {where}"), parameters)
