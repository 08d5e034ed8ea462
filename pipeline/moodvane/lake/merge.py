"""What to do when a comment turns up again: the latest copy wins, and an identical one adds nothing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.lake.segments import SCHEMA, TOPIC_SEPARATOR

_CONTENT = ("posted_at", "time_is_estimate", "text", "likes", "topics")


def distinct(comments: pa.Table) -> pa.Table:
    """One row for each key."""
    keys = comments["key"].combine_chunks().dictionary_encode()
    if len(keys.dictionary) == len(comments):
        return comments
    groups = keys.indices.to_numpy()
    order = np.lexsort((comments["seen_at"].to_numpy(), groups))  # stable: on a tie, the later row is the later copy
    comments, groups = comments.take(order), groups[order]
    # Merge neighbours in pairs, so that a key repeated n times takes log n rounds.
    while len(groups) > len(keys.dictionary):
        place = np.arange(len(groups)) - np.searchsorted(groups, groups)
        later = np.flatnonzero(place % 2 == 1)
        alone = np.setdiff1d(np.arange(len(groups)), np.concatenate([later, later - 1]), assume_unique=True)
        merged = pa.concat_tables([merge(comments.take(later - 1), comments.take(later)), comments.take(alone)])
        order = np.argsort(kept := np.concatenate([later, alone]))
        comments, groups = merged.take(order), groups[kept[order]]
    return comments


def merge(stored: pa.Table, arrived: pa.Table) -> pa.Table:
    """Row by row, the comment as it stands after both copies have been seen."""
    newer = pc.greater_equal(arrived["seen_at"], stored["seen_at"])
    columns = {name: pc.if_else(newer, arrived[name], stored[name]) for name in SCHEMA.names}
    columns["likes"] = pc.coalesce(columns["likes"], stored["likes"], arrived["likes"])
    # "3 days ago" shifts with each crawl: an exact time beats an estimate, and of two estimates the earlier is finer.
    guessed, was_guessed = arrived["time_is_estimate"], stored["time_is_estimate"]
    finer = pc.less(arrived["seen_at"], stored["seen_at"])
    retimed = pc.if_else(pc.equal(guessed, was_guessed), pc.if_else(guessed, finer, newer), was_guessed)
    for name in ("day", "posted_at", "time_is_estimate"):
        columns[name] = pc.if_else(retimed, arrived[name], stored[name])
    columns["topics"] = pc.coalesce(stored["topics"], arrived["topics"])
    if pc.any(pc.not_equal(stored["topics"], arrived["topics"])).as_py():
        pairs = zip(stored["topics"].to_pylist(), arrived["topics"].to_pylist(), strict=True)
        columns["topics"] = pa.array([_union(*pair) for pair in pairs], pa.string())
    return pa.table(columns, schema=SCHEMA)


def differs(one: pa.Table, other: pa.Table) -> np.ndarray:
    """Row by row, whether anything that reaches the database differs."""
    result = np.zeros(len(one), bool)
    for name in _CONTENT:
        one_is_null = pc.xor(one[name].is_null(), other[name].is_null())
        result |= pc.coalesce(pc.not_equal(one[name], other[name]), one_is_null).to_numpy()
    return result


def _union(*lists: str | None) -> str | None:
    return (
        TOPIC_SEPARATOR.join(sorted({topic for each in lists if each for topic in each.split(TOPIC_SEPARATOR)})) or None
    )
