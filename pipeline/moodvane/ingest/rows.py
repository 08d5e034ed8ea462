"""One sheet's batches as comments: each row is given its text, time and key, or a cause."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.errors import MoodvaneError
from moodvane.ingest.counts import read_counts
from moodvane.ingest.identity import Fields, Identities
from moodvane.ingest.layout import Layout
from moodvane.ingest.options import MAX_TEXT_CHARS, ReadOptions
from moodvane.ingest.profiles import known_zone
from moodvane.ingest.sheet import Batch, Reject
from moodvane.ingest.spellings import DAY, SECOND, age_of
from moodvane.ingest.times import UNKNOWN, Ints, TimeReader, Times, matches

_UTC = pa.timestamp("us", "UTC")
SCHEMA = pa.schema(
    [
        pa.field("key", pa.binary(16), nullable=False),
        pa.field("source", pa.string(), nullable=False),
        pa.field("comment_id", pa.string(), nullable=False),
        pa.field("original_id", pa.string()),
        pa.field("posted_at", _UTC, nullable=False),
        pa.field("time_is_estimate", pa.bool_(), nullable=False),
        pa.field("text", pa.string(), nullable=False),
        pa.field("likes", pa.int64()),
        pa.field("topic", pa.string()),
        pa.field("crawled_at", _UTC),
    ]
)


def cells(table: pa.Table, layout: Layout, role: str, *, trim: bool = True) -> pa.Array:
    """Each row's first filled cell among the role's columns, or ""."""
    result = pa.repeat("", len(table))
    for position, name in enumerate(layout.columns.get(role, ())):
        column = table[name].combine_chunks().fill_null("")
        column = pc.utf8_trim_whitespace(column) if trim else column
        result = pc.if_else(pc.equal(result, ""), column, result) if position else column
    return result


class RowReader:
    def __init__(
        self, where: str, layout: Layout, options: ReadOptions, identities: Identities, settle_order: Callable[[], str]
    ) -> None:
        self._layout, self._identities = layout, identities
        profile = layout.profile
        self.source = options.source or profile.source or "default"
        named_utc = re.search(r"(?i)[\W_](utc|gmt)\W?$", layout.columns["time"][0])
        zone = "UTC" if named_utc else options.source_timezone or profile.timezone or options.home_timezone or "UTC"
        try:
            self.zone = known_zone(zone)
        except ValueError as error:
            raise MoodvaneError(f"--source-timezone: {error}.") from None
        order = options.date_order or profile.date_order
        self._times = TimeReader(where, self.zone, options.home_timezone or self.zone, order, settle_order)
        self._crawled_at = self._read_crawled_at(options.crawled_at) if options.crawled_at else None
        in_path = profile.topic_in_path and profile.topic_in_path.search(where.replace("\\", "/"))
        self._path_topic = in_path[1] if in_path else ""

    def read(self, batch: Batch) -> tuple[pa.Table, list[Reject]]:
        column = partial(cells, batch.table, self._layout)
        text, spelled, crawled = self._text(batch.table), column("time"), self._crawl_times(column("crawled_at"))
        if "clock" in self._layout.columns:
            dates = pc.replace_substring_regex(spelled, r"[ T]00:00:00(\.0+)?$", "")
            timed = pc.binary_join_element_wise(dates, column("clock"), " ")
            spelled = pc.if_else(pc.match_substring(dates, ":"), spelled, pc.utf8_trim_whitespace(timed))
        times = self._times.read(spelled, crawled)
        ages = column("age") if "age" in self._layout.columns else pc.if_else(times.estimate, spelled, "")
        units = _units(ages)
        times = times._replace(estimate=times.estimate | (units > 0) | ("age" in self._layout.columns))

        too_long = pc.utf8_length(text).to_numpy() > MAX_TEXT_CHARS
        good = (times.utc != UNKNOWN) & (units != UNKNOWN) & ~too_long
        rejects = [
            Reject(batch.lines[row], _cause(too_long[row], (ages if units[row] == UNKNOWN else spelled)[row].as_py()))
            for row in np.flatnonzero(~good).tolist()
        ]
        topic = column("topic") if "topic" in self._layout.columns else pa.repeat(self._path_topic, len(text))
        fields = Fields(_plain(column("id")), _plain(column("author")), text, _plain(column("post")), topic)
        fields = Fields(*(field.filter(good) for field in fields))
        times = Times(*(part[good] for part in times))
        keys, comment_ids = self._identities.assign(self.source, fields, times, self._layout.profile.unique_ids)
        crawled = (np.full(len(text), UNKNOWN) if crawled is None else crawled)[good]
        columns = [
            keys,
            pa.repeat(self.source, len(keys)),
            comment_ids,
            _or_null(fields.id),
            pa.array(times.utc - _spread(keys, units[good]), _UTC),
            pa.array(times.estimate),
            fields.text,
            read_counts(column("likes").filter(good)),
            _or_null(fields.topic),
            pa.array(crawled, _UTC, mask=crawled == UNKNOWN),
        ]
        return pa.Table.from_arrays(columns, schema=SCHEMA), sorted(batch.rejects + rejects)

    def _text(self, table: pa.Table) -> pa.Array:
        layout = self._layout
        text = cells(table, layout, "text", trim=False)
        if "title" in layout.columns:
            text = pc.utf8_trim_whitespace(pc.binary_join_element_wise(cells(table, layout, "title"), text, "\n"))
        for pattern, replacement in layout.profile.replace:
            text = pa.array([pattern.sub(replacement, value) for value in text.to_pylist()], pa.string())
        if "repost_of" in layout.columns:
            unmarked = pc.and_not(pc.not_equal(cells(table, layout, "repost_of"), ""), pc.starts_with(text, "RT @"))
            text = pc.if_else(unmarked, pc.binary_join_element_wise("RT @user:", text, " "), text)
        return text

    def _read_crawled_at(self, spelled: str) -> int:
        error = MoodvaneError(f"--crawled-at: {spelled!r} is not a full date. Write it as 'YYYY-MM-DD HH:MM'.")
        reader = replace(self._times, date_zone=self.zone, order=self._times.order or "ymd")
        time = int(reader.read(pa.array([spelled.strip()]), np.array([UNKNOWN])).utc[0])
        if time == UNKNOWN:
            raise error
        return time

    def _crawl_times(self, spelled: pa.Array) -> Ints | None:
        if "crawled_at" not in self._layout.columns:
            return None if self._crawled_at is None else np.full(len(spelled), self._crawled_at)
        own = self._times.read(spelled, np.full(len(spelled), UNKNOWN)).utc
        return np.where(own == UNKNOWN, self._crawled_at or UNKNOWN, own)


def _plain(ids: pa.Array) -> pa.Array:
    """Ids without what spreadsheets and pandas add: ="...", a leading ', a trailing .0, thousands separators."""
    ids = pc.utf8_trim(ids, "=\"'\t")
    dressed = matches(ids, r"^(\d+\.0|\d{1,3}([,. \x{a0}\x{202f}]\d{3}){2,})$")
    if not dressed.any():
        return ids
    return pc.if_else(dressed, pc.replace_substring_regex(ids, r"\.0$|\D", ""), ids)


def _or_null(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(values, ""), pa.scalar(None, pa.string()), values)


def _units(ages: pa.Array) -> Ints:
    """The length of the unit in each "2 weeks ago": 0 where there is no age, UNKNOWN where it is unreadable."""
    encoded = ages.dictionary_encode()
    units = [(age_of(age) or (0, UNKNOWN))[1] if age else 0 for age in encoded.dictionary.to_pylist()]
    return np.array(units, np.int64)[encoded.indices.to_numpy()]


def _spread(keys: pa.Array, units: Ints) -> Ints:
    """How far to move each time back. "1 year ago" is any day of a year: the key picks one, so none gets them all."""
    share = np.frombuffer(keys.buffers()[1], np.uint32)[::4] / 2**32
    return np.where(units > DAY, (share * units).astype(np.int64) // SECOND * SECOND, 0)


def _cause(too_long: bool, time: str) -> str:
    if too_long:
        return f"the text is longer than the limit of {MAX_TEXT_CHARS:,} characters"
    if not time:
        return "the time is empty"
    # A row with shifted cells can have a name or a user id here, so letters and long numbers are masked.
    shape = re.sub(r"[^\W\d年月日]|\d{5,}", lambda found: "*" * len(found[0]), time[:40])
    return f"unreadable time {shape!r}"
