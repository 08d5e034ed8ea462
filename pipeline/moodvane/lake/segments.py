"""Segments: the files that hold the comments, and the lists of their rows that later copies have replaced."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.lake import parquet
from moodvane.lake.manifest import Segment
from moodvane.storage import Folder

TOPIC_SEPARATOR = "\x1f"
SCHEMA = pa.schema(
    {
        "key": pa.binary(16),
        "source": pa.string(),
        "comment_id": pa.string(),
        "original_id": pa.string(),
        "day": pa.date32(),
        "posted_at": pa.timestamp("us", "UTC"),
        "time_is_estimate": pa.bool_(),
        "text": pa.string(),
        "likes": pa.int64(),
        "topics": pa.string(),  # a comment found by several keywords has them all
        "seen_at": pa.timestamp("us", "UTC"),  # the crawl time, else the file's: the latest copy wins
    }
)


def write(lake: Folder, number: int, comments: pa.Table) -> tuple[Segment, pa.Table]:
    """Store comments as a new segment; returns it with the comments in their stored order."""
    comments = comments.sort_by("day")
    days, starts, counts = np.unique(comments["day"].to_numpy(), return_index=True, return_counts=True)
    spans = {
        str(day): [int(start), int(count), int(count)] for day, start, count in zip(days, starts, counts, strict=True)
    }
    segment = Segment(number, f"{number:08d}-{secrets.token_hex(4)}", spans)
    parquet.write(lake, path(segment), comments)
    return segment, comments


def path(segment: Segment) -> str:
    return f"comments/{segment.name}.parquet"


def read(lake: Folder, segment: Segment, columns: Sequence[str] | None = None) -> pa.Table:
    """All rows, the retired ones too."""
    return parquet.read(lake, path(segment), columns)


def live(lake: Folder, segment: Segment) -> np.ndarray:
    """Which rows still count."""
    mask = np.ones(sum(rows for _, rows, _ in segment.days.values()), bool)
    if segment.retired:
        mask[parquet.read(lake, f"retired/{segment.retired}.parquet")["row"].to_numpy()] = False
    return mask


def retire(lake: Folder, segment: Segment, rows: np.ndarray) -> Segment:
    """The segment without these rows."""
    mask = live(lake, segment)
    mask[rows] = False
    name = f"{segment.name}-{secrets.token_hex(4)}"
    parquet.write(lake, f"retired/{name}.parquet", pa.table({"row": np.flatnonzero(~mask)}))
    days = {
        day: [start, count, int(mask[start : start + count].sum())] for day, (start, count, _) in segment.days.items()
    }
    return replace(segment, days=days, retired=name)


def day_of(posted_at: pa.ChunkedArray, timezone: str) -> pa.Array:
    """The date of each instant in the reporting zone."""
    if timezone == "UTC":
        return pc.cast(posted_at, pa.date32())
    import pandas as pd  # Arrow's own zone rules stop at 2037, and are not installed on Windows

    local = pd.DatetimeIndex(posted_at.to_numpy(), tz="UTC").tz_convert(timezone).tz_localize(None)
    return pa.array(local.to_numpy().astype("datetime64[D]"))
