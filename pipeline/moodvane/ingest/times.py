"""A column of times as UTC instants. Arrow reads ISO and epoch times; each other spelling is read once."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from moodvane.errors import MoodvaneError
from moodvane.ingest import spellings
from moodvane.ingest.spellings import (
    DAY,
    DOUBTFUL,
    EARLIEST,
    LATEST,
    ORDERS,
    SECOND,
    NeedsCrawlTime,
    NeedsDateOrder,
    Time,
)

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

UNKNOWN = -1
_ISO = r"^(19|20)\d\d-\d\d-\d\d"
_ISO_CLOCK = r"[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_PAST_THE_HOUR = r":(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
_FAST = [
    (rf"{_ISO}({_ISO_CLOCK})?$", pa.timestamp("us"), None),
    (rf"{_ISO}{_ISO_CLOCK}(Z|[+-]\d\d(:?\d\d)?)$", pa.timestamp("us", "UTC"), None),
    (r"^1\d{9}(\.\d+)?$", pa.float64(), SECOND),
    (r"^1\d{12}(\.\d+)?$", pa.float64(), 1000),
]


class Times(NamedTuple):
    utc: Ints  # microseconds, or UNKNOWN
    estimate: Mask


def matches(values: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


@dataclass
class TimeReader:
    where: str
    zone: str  # of times that state none
    date_zone: str  # of bare dates
    order: str | None
    settle_order: Callable[[], str]  # looks through the whole file, so it is called only on doubt

    def read(self, values: pa.Array, crawled: Ints | None = None) -> Times:
        """`crawled` is each row's crawl time; None if the file has none, which a relative time makes an error."""
        utc = np.full(len(values), UNKNOWN, np.int64)
        zoned, estimate = np.zeros((2, len(values)), bool)
        left = np.flatnonzero(pc.binary_length(values).to_numpy())
        for pattern, kind, scale in _FAST:
            rest = values.take(left)
            fits = matches(rest, pattern)
            with suppress(pa.ArrowInvalid):  # a 30 February among them: the slow way finds which
                read = rest.filter(fits).cast(kind)
                utc[left[fits]] = pc.round(pc.multiply(read, scale)) if scale else read.cast(pa.int64())
                zoned[left[fits]] = kind != pa.timestamp("us")
                left = left[~fits]
        if len(left):
            utc[left], zoned[left] = self._read_by_hour(values.take(left))
            left = left[utc[left] == UNKNOWN]
        if len(left):
            crawls = [None] * len(left) if crawled is None else (crawled[left] // SECOND).tolist()
            pairs = list(zip(values.take(left).to_pylist(), crawls, strict=True))
            read = {pair: self._read_one(*pair) for pair in dict.fromkeys(pairs)}
            utc[left], zoned[left], estimate[left] = zip(*map(read.__getitem__, pairs), strict=True)
        utc[(utc < EARLIEST) | (utc > LATEST)] = UNKNOWN
        local = ~zoned & (utc != UNKNOWN)
        # Parquet and Excel hold a bare date as midnight. Among real times of day, midnight is one too.
        zone = self.date_zone if not (utc[local] % DAY).any() else self.zone
        wall = pa.array(utc[local]).cast(pa.timestamp("us"))
        utc[local] = pc.assume_timezone(wall, zone, ambiguous="earliest", nonexistent="latest").cast(pa.int64())
        return Times(utc, estimate)

    def _read_by_hour(self, values: pa.Array) -> tuple[Ints, Mask]:
        """With minutes and seconds taken out, a day has only 24 spellings. Relative times stay UNKNOWN."""
        hours = pc.replace_substring_regex(values, _PAST_THE_HOUR, ":00", max_replacements=1).dictionary_encode()
        read = np.array([self._read_one(text, UNKNOWN) for text in hours.dictionary.to_pylist()], np.int64)
        utc, zoned, _ = read[hours.indices.to_numpy()].T
        minutes, seconds = (
            pc.utf8_lpad(part.fill_null(""), 1, "0").cast(pa.float64()).to_numpy()
            for part in pc.extract_regex(values, _PAST_THE_HOUR).flatten()
        )
        past = np.rint((minutes * 60 + seconds) * SECOND).astype(np.int64)
        return np.where(utc == UNKNOWN, UNKNOWN, utc + past), zoned.astype(bool)

    def _read_one(self, text: str, crawl_second: int | None) -> Time:
        known = crawl_second is not None and crawl_second > 0
        crawled = datetime.fromtimestamp(crawl_second or 0, ZoneInfo(self.zone)) if known else None
        try:
            time = spellings.read_time(text, crawled, self.order)
        except (ValueError, OverflowError):
            return Time(UNKNOWN)
        except NeedsDateOrder:
            self.order = self.settle_order()
            return self._read_one(text, crawl_second)
        except NeedsCrawlTime:
            if crawl_second is not None:
                return Time(UNKNOWN)
            raise MoodvaneError(
                f"{self.where}: the time {text[:40]!r} depends on when the file was crawled. "
                "Say when with --crawled-at 'YYYY-MM-DD HH:MM'."
            ) from None
        return time if 0 < time.value < LATEST else Time(UNKNOWN)


def settle_order(columns: Iterable[pa.Array], where: str) -> str:
    """The one order of day, month and year that fits every date such as 03/04/2024 in a file's time columns."""
    pattern = re.compile(rf"(?<![\d/.-]){DOUBTFUL}(?![\d/.-])|(?<![\d/])(\d\d?)/(\d\d?)(?![\d/])")
    found = (pattern.search(spellings.clean(text)) for column in columns for text in column.unique().to_pylist())
    dates = {match[0]: match.groups()[:3] if match[1] else (match[4], match[5], "2000") for match in found if match}
    readings = {text: read for text, parts in dates.items() if (read := _readings(parts))}
    orders = [order for order in ORDERS if all(order in read for read in readings.values())]
    doubts = [text for text, read in readings.items() if len({read[order] for order in orders}) != 1]
    if not doubts:
        return orders[0]
    if orders:
        ways = " or ".join(str(readings[doubts[0]][order]) for order in orders)
        cause = f"the date {doubts[0]} could be {ways}, and no other date settles it"
    else:
        cause = "some dates have the day first and some the month"
    raise MoodvaneError(f"{where}: {cause}. Give --date-order {' or '.join(orders or ORDERS[:2])}.")


def _readings(parts: tuple[str, ...]) -> dict[str, date]:
    readings = {}
    for order in ORDERS:
        with suppress(ValueError):
            day = spellings.date_in_order(parts, order)
            # A two-digit year is not read into the future: 24-01-31 is no day of 2031.
            if len(parts[2]) == 4 or day <= date.today() + timedelta(2):
                readings[order] = day
    return readings
