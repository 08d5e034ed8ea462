"""Drivers in the database. A publish drops those of the days that it changes."""

import json
from collections.abc import Sequence

import pyarrow as pa
import sqlalchemy as sa

from moodvane.drivers.find import Drivers
from moodvane.trends.queries import EVER
from moodvane.warehouse.bulk import insert
from moodvane.warehouse.database import rows


def undone_days(connection: sa.Connection) -> tuple[str | None, str | None]:
    """From the first day that has no drivers, or else from the last day, to the end."""
    query = "SELECT MIN(day) AS day FROM calendar WHERE day NOT IN (SELECT day FROM telling_comments WHERE topic = '')"
    return rows(connection, query)[0]["day"] or rows(connection, "SELECT MAX(day) AS day FROM calendar")[0]["day"], None


def store_drivers(
    connection: sa.Connection, drivers: Drivers, first: str | None, last: str | None, topics: Sequence[str]
) -> None:
    comments = drivers.comments[["day", "topic", "label", "place", "row_id"]].assign(
        attention_words=[json.dumps(words, ensure_ascii=False) for words in drivers.comments["words"]]
    )
    ranges = [{"first": first or EVER[0], "last": last or EVER[1], "topic": topic} for topic in ("", *topics)]
    for name, frame in (("drivers", drivers.terms), ("telling_comments", comments)):
        connection.execute(sa.text(f"DELETE FROM {name} WHERE day BETWEEN :first AND :last AND topic = :topic"), ranges)
        insert(connection, name, pa.Table.from_pandas(frame, preserve_index=False))
