"""Reading one time as people and sites spell it. Times are microseconds since 1970, on the wall clock unless zoned."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

SECOND = 10**6
DAY = 86_400 * SECOND
EARLIEST, LATEST = 631_152_000 * SECOND, 4_102_444_800 * SECOND  # 1990 and 2100; exports write 0 for "no time"
ORDERS = ("dmy", "mdy", "ymd")
_EPOCH = date(1970, 1, 1).toordinal()

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
# CST is left out on purpose: it is China's time as often as Chicago's.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"cet": 1, "cest": 2, "hkt": 8, "sgt": 8, "jst": 9}
_NAMED_DAYS = {"今天": 0, "今日": 0, "today": 0, "昨天": 1, "昨日": 1, "yesterday": 1, "前天": 2}
_UNITS = {
    SECOND: "秒 秒钟 s sec second",
    60 * SECOND: "分 分钟 分鐘 m min minute",
    3600 * SECOND: "小时 小時 个小时 h hr hour",
    DAY: "天 日 d day",
    7 * DAY: "周 週 星期 个星期 w wk week",
    2_629_800 * SECOND: "月 个月 個月 mo month",
    31_557_600 * SECOND: "年 y yr year",
}
_UNIT = {word: length for length, words in _UNITS.items() for word in words.split()}
_COUNTS = {"a": 1, "an": 1, "one": 1, "半": 0.5, "两": 2} | {
    word: n for n, word in enumerate("一二三四五六七八九十", 1)
}

_DECORATION = re.compile(
    r"^((发布|发表|编辑|评论|更新)于|(posted|edited|updated|reviewed)( in .+?)?( on)?):? ?"
    r"|^['=\"]+|\"$"
    r"| ?(\(.*\)|来自.*|转赞人数.*|ip属地.*|[·•] ?\D+)$"
    r"|(?<=[\d前日]) (?![上下]午|.{0,2}前)[\u4e00-\u9fff]{2,4}$"  # the province after the time
)
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?|(星期|周)[一二三四五六日天]")
_AGO = re.compile(rf"(?:about |大约|约)?(\d{{1,5}}|{'|'.join(_COUNTS)}) ?([^\d ]+?)s? ?(?:ago|前|之前|以前)")
_CLOCK = re.compile(
    r"(?:(上午|凌晨|早上|中午|下午|晚上) ?|(?<=\d)t)?"
    r"(?<!\d)(\d{1,2})[:时点](\d\d?)(?:[:分](\d\d?)(?:[.,](\d+))?)?[分秒]?"
    rf" ?(?:([ap])\.?m\b\.?)? ?({'|'.join(_ZONES)}|cst)? ?(?:([+-])(\d\d?):?(\d\d)?(?!\d)(?: [a-z]{{3,4}}$)?)?"
)
_YEAR_FIRST = re.compile(r"(\d{4}|\d\d(?=年)) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号.]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?(z)?)?")
_NO_YEAR = re.compile(r"(\d\d?) ?[-/月] ?(\d\d?) ?[日号]?")
_NUMBER = re.compile(r"\d+(\.\d+)?(e\+?\d\d?)?")
DOUBTFUL = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)"
_DOUBTFUL = re.compile(DOUBTFUL)


class Time(NamedTuple):
    value: int
    zoned: bool = False  # the value is UTC
    estimate: bool = False


class NeedsCrawlTime(Exception):
    """The spelling means nothing without the time of the crawl."""


class NeedsDateOrder(Exception):
    """The spelling does not say which number is the day."""


def clean(text: str) -> str:
    """Lower case, without what sites put around a time. Only the start counts, which keeps the patterns quick."""
    return _DECORATION.sub("", " ".join(unicodedata.normalize("NFKC", text[:100]).lower().split()))


@lru_cache(maxsize=4096)
def age_of(text: str) -> tuple[int, int] | None:
    """For "3 weeks ago" the age and the length of its unit."""
    text = clean(text)
    if text in ("刚刚", "剛剛", "刚才", "just now", "now"):
        return 0, SECOND
    if (match := _AGO.fullmatch(text)) and (unit := _UNIT.get(match[2])):
        return int((_COUNTS.get(match[1]) or int(match[1])) * unit), unit
    return None


def date_in_order(parts: tuple[str, ...], order: str) -> date:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    century = 0 if len(year) == 4 else 1900 if int(year) >= 90 else 2000
    if len(year) == 1:
        raise ValueError(year)
    return date(century + int(year), int(month), int(day))


def read_time(text: str, crawled: datetime | None = None, order: str | None = None) -> Time:
    """Raises ValueError for what is not a time. `crawled` is in the source's zone."""
    if not text[-1:].isdigit() and (age := age_of(text)):
        if crawled is None:
            raise NeedsCrawlTime
        return Time(int(crawled.timestamp()) * SECOND - age[0], zoned=True, estimate=True)
    text = clean(text)
    if match := _COMPACT.fullmatch(text.removesuffix(".0")):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        moment = datetime(year, month, day, hour, minute, second) - datetime(1970, 1, 1)
        return Time(moment // timedelta(microseconds=1), zoned=bool(match[7]))
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    if re.fullmatch(r"\d([,. ]\d{3}){3,4}", text):
        return _from_number(re.sub(r"\D", "", text))
    clock, offset = 0, None
    if match := _CLOCK.search(text):
        clock, offset = _from_clock(*match.groups())
        text = f"{text[: match.start()]} {text[match.end() :]}"
    days = _days(text.strip(" ,_"), crawled and crawled.date(), order)
    return Time(days * DAY + clock - (offset or 0), zoned=offset is not None)


def _from_number(text: str) -> Time:
    number = float(text)
    if 32_874 <= number < 73_051:  # Excel's count of days, 1990 to 2100
        return Time(round((number - 25_569) * 86_400) * SECOND)
    if "e" in text and len(text.partition("e")[0]) < 9:
        raise ValueError(text)  # Excel's 1.71E+12 is months wide
    while number >= 10**11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return Time(round(number * SECOND), zoned=True)


def _from_clock(*parts: str | None) -> tuple[int, int | None]:
    period, hours, minutes, seconds, fraction, meridiem, zone, sign, zone_hours, zone_minutes = parts
    hour, minute, second = int(hours or 0), int(minutes or 0), int(seconds or 0)
    if hour > 23 or minute > 59 or second > 60:
        raise ValueError(hours)
    if meridiem == "a" or period in ("上午", "凌晨"):
        hour %= 12
    elif meridiem == "p" or period in ("下午", "晚上") or (period == "中午" and hour < 3):
        hour = hour % 12 + 12
    clock = (hour * 3600 + minute * 60 + second) * SECOND + int((fraction or "").ljust(6, "0")[:6])
    if sign:
        return clock, int(f"{sign}1") * (int(zone_hours or 0) * 3600 + int(zone_minutes or 0) * 60) * SECOND
    return clock, _ZONES[zone] * 3600 * SECOND if zone in _ZONES else None


@lru_cache(maxsize=2**14)
def _days(text: str, today: date | None, order: str | None) -> int:
    return _date(_WEEKDAY.sub("", text).removesuffix(" at").strip(" ,"), today, order).toordinal() - _EPOCH


def _date(text: str, today: date | None, order: str | None) -> date:
    if match := _YEAR_FIRST.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return date_in_order(match.groups(), "ymd")
    if match := _DOUBTFUL.fullmatch(text):
        if order is None:
            raise NeedsDateOrder
        return date_in_order(match.groups(), order)
    if text in _NAMED_DAYS:
        if today is None:
            raise NeedsCrawlTime
        return today - timedelta(_NAMED_DAYS[text])
    if match := _NO_YEAR.fullmatch(text):
        if "/" in text and order is None and today:
            raise NeedsDateOrder
        first, second = int(match[1]), int(match[2])
        return _latest(*((second, first) if order == "dmy" and "月" not in text else (first, second)), today)
    words = [word for word in re.findall(r"[^\W\d]+", text) if word not in ("st", "nd", "rd", "th", "of")]
    numbers = re.findall(r"\d+", text)
    if len(words) != 1 or words[0] not in _MONTH or len(numbers) not in (1, 2):
        raise ValueError(text)
    if len(numbers) == 1:
        return _latest(_MONTH[words[0]], int(numbers[0]), today)
    return date_in_order((numbers[0], str(_MONTH[words[0]]), numbers[1]), "ymd" if len(numbers[0]) == 4 else "dmy")


def _latest(month: int, day: int, today: date | None) -> date:
    """The last such date by the crawl, with a day's grace for a crawl that ran past midnight."""
    date(2000, month, day)  # a leap year, so only an impossible date raises
    if today is None:
        raise NeedsCrawlTime
    limit = today + timedelta(1)
    return date(limit.year - ((month, day) > (limit.month, limit.day)), month, day)
