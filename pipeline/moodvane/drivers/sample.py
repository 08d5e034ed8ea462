"""A repeatable random sample of each day and topic, so that the work does not grow with a day's size."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from moodvane.home import Home
from moodvane.lake.manifest import Manifest
from moodvane.lake.slices import all_slices, read_slices
from moodvane.scoring.lineup import SENTIMENTS
from moodvane.warehouse.database import rows

BUDGET = 60_000  # comments for all the days, and half as many again for their topics
FEWEST, MOST = 50, 3_000  # of one day and topic; one with an alert gets the most
_LIKED_FROM = 0.998  # comments above this quantile of likes may be shown, though they were not drawn


def draw(home: Home, connection: sa.Connection, first: str, last: str, topics: Sequence[str]) -> pd.DataFrame:
    """One row for each comment and topic, where '' is all comments. `drawn` marks the random sample proper."""
    query = (
        "SELECT day, topic, scored FROM sentiment_shares WHERE period = 'day' AND source = '' AND day BETWEEN :a AND :b"
    )
    cells = pd.DataFrame(rows(connection, query, a=first, b=last), columns=["day", "topic", "scored"])
    cells = cells[cells["topic"].isin(["", *topics])]
    alerted = {(row["day"], row["topic"]) for row in rows(connection, "SELECT day, topic FROM alerts")}
    whole = cells["topic"] == ""
    sizes = np.where(whole, BUDGET / max(whole.sum(), 1), BUDGET / 2 / max((~whole).sum(), 1)).clip(FEWEST, MOST)
    sizes[[cell in alerted for cell in zip(cells["day"], cells["topic"], strict=True)]] = MOST
    cells = cells.assign(rate=sizes / cells["scored"])

    days = set(cells["day"])
    slices = [each for each in all_slices(home.lake, Manifest.load(home.lake)) if each.day in days]
    parts = []
    for table, _ in read_slices(home.lake, slices, ["key", "day", "source", "likes", "text"]):
        comments = _comments(table)
        members = [comments.assign(topic="")]
        if topics and len(comments):
            query = "SELECT row_id, topic FROM comment_topics WHERE row_id BETWEEN :a AND :b"
            bounds = {"a": int(comments["row_id"].min()), "b": int(comments["row_id"].max())}
            members.append(comments.merge(pd.read_sql_query(sa.text(query), connection, params=bounds)))
        found = pd.concat(members).merge(cells[["day", "topic", "rate"]])
        found["drawn"] = found["lot"] < found["rate"]
        found = found[found["drawn"] | (found["likes"] > max(comments["likes"].quantile(_LIKED_FROM), 10))]
        texts = table.select(["text", "source", "language"]).take(found["place"].to_numpy()).to_pandas()
        parts.append(pd.concat([found.reset_index(drop=True), texts], axis=1))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _comments(table: pa.Table) -> pd.DataFrame:
    names = [f"sentiment_{label}" for label in SENTIMENTS]
    missing = np.full(len(table), np.nan)
    scores = np.nan_to_num([table[name].to_numpy() if name in table.column_names else missing for name in names])
    keys = table["key"].combine_chunks()
    frame = pd.DataFrame(
        {
            "row_id": table["row_id"].to_numpy(),
            "place": np.arange(len(table)),
            "day": table["day"].cast(pa.string()).to_pandas(),
            "likes": table["likes"].fill_null(0).to_numpy(),
            "label": pa.array(SENTIMENTS).take(scores.argmax(axis=0)).to_pandas(),
            "probability": scores.max(axis=0),
            # A key is a hash, so its bits are as good as a lot, and the same on every run.
            "lot": np.frombuffer(keys.buffers()[1], np.uint32, 4 * len(keys), 16 * keys.offset)[3::4] / 2**32,
        }
    )
    return frame[frame["probability"] > 0]
