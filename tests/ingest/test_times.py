from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.errors import MoodvaneError

BEIJING = {"source_timezone": "Asia/Shanghai"}
CRAWLED = {"crawled_at": "2024-01-10 09:00", **BEIJING}


def read(dumps, *times, **options):
    return dumps.read([{"text": f"comment {n}", "time": time} for n, time in enumerate(times)], **options)


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "1715779800",
            "1715779800.0",
            "1715779800000",
            "1715779800000000",
            "1.7157798e+09",
            "45427.8958333333",
            "1,715,779,800",
        ),
        *("2024-05-15 21:30", "2024-05-15T21:30:00", "2024-05-15T13:30:00.000Z", "2024-05-15 09:30:00-04:00"),
        *("2024-05-15T21:30:00.123456789+0800", "2024-05-15 13:30:00 UTC", "2024-05-15 21:30:00 +0800 CST"),
        *("2024.05.15 21:30", "2024/5/15 21:30:00", "2024年5月15日 21:30", "2024年05月15日21时30分", "20240515213000"),
        *(
            "2024/5/15 下午9:30",
            "2024年5月15日 星期三 晚上9:30",
            "２０２４－０５－１５ ２１：３０",
            " 2024-05-15 21:30\t",
        ),
        *("May 15, 2024 9:30 PM", "May 15th, 2024 at 9:30pm", "15 May 2024 21:30", "15-May-24 21:30"),
        *("Wed May 15 13:30:00 +0000 2024", "Wed, 15 May 2024 13:30:00 GMT", "May 15, 2024 · 1:30 PM UTC"),
        *("Wed May 15 2024 21:30:00 GMT+0800 (中国标准时间)", "发布于 2024-05-15 21:30 广东", "5/15/2024 9:30 PM"),
        *("15.05.2024 21:30", "2024-05-15 21:30 来自iPhone客户端"),
    ],
)
def test_spellings_of_one_instant(dumps, spelling):
    assert read(dumps, spelling, **BEIJING).times == ["2024-05-15 13:30:00"]


@pytest.mark.parametrize("spelling", ["2024-05-15", "20240515", "45427", "May 15, 2024", "2024年5月15日", "15/5/2024"])
def test_a_bare_date_stays_on_its_date_in_the_reporting_zone(dumps, spelling):
    assert read(dumps, spelling, home_timezone="America/New_York", **BEIJING).times == ["2024-05-15 04:00:00"]


@pytest.mark.parametrize(
    "bad", ["0", "12", "2024", "2024-02-30", "2024-05-15 25:00", "May 2024", "10:30", "1.72E+12", "9999-12-31", "1e99"]
)
def test_what_is_no_time_costs_only_its_row(dumps, bad):
    result = read(dumps, "2024-05-15", bad, "2024-05-16", **CRAWLED)
    assert (len(result.times), [line for line, _ in result.rejects]) == (2, [3])


def test_a_cause_never_shows_a_name_or_user_id(dumps):
    result = read(dumps, "2024-05-15", "张三 alice 5550123456789012345678901x")
    assert result.rejects[0].cause == "unreadable time '** ***** **************************'"


def test_a_column_with_no_time_at_all_names_the_option(dumps):
    with pytest.raises(MoodvaneError, match=r"no row can be read; line 2.*--time-column"):
        read(dumps, "12.5", "31.0")


def test_an_unknown_zone_is_named(dumps):
    with pytest.raises(MoodvaneError, match="--source-timezone: unknown time zone 'Mars'"):
        read(dumps, "2024-05-15", source_timezone="Mars")


def test_the_hours_that_daylight_saving_skips_and_repeats(dumps):
    result = read(dumps, "2024-03-10 02:30", "2024-11-03 01:30", source_timezone="America/New_York")
    assert result.times == ["2024-03-10 07:00:00", "2024-11-03 05:30:00"]


@pytest.mark.parametrize(
    ("spelling", "expected", "estimate"),
    [
        ("刚刚", "2024-01-10 01:00:00", True),
        ("22分钟前", "2024-01-10 00:38:00", True),
        ("5天前", "2024-01-05 01:00:00", True),
        ("5 天前 北京", "2024-01-05 01:00:00", True),
        ("an hour ago (edited)", "2024-01-10 00:00:00", True),
        ("昨天 12:30", "2024-01-09 04:30:00", False),
        ("今天08:15", "2024-01-10 00:15:00", False),
        ("01月02日 23:38", "2024-01-02 15:38:00", False),
        ("12-31 20:00", "2023-12-31 12:00:00", False),
        ("Dec 31", "2023-12-30 16:00:00", False),
    ],
)
def test_relative_and_yearless_times_need_the_crawl_time(dumps, spelling, expected, estimate):
    with pytest.raises(MoodvaneError, match="--crawled-at"):
        read(dumps, spelling)
    result = read(dumps, spelling, **CRAWLED)
    assert (result.times, result["time_is_estimate"]) == ([expected], [estimate])


def test_a_rows_own_crawl_time_beats_the_option(dumps):
    content = "text,time,爬取时间\na,2天前,2024-03-10 12:00\nb,2天前,\n"
    assert dumps.read(content, crawled_at="2024-01-10 12:00").times == ["2024-03-08 12:00:00", "2024-01-08 12:00:00"]
    assert [line for line, _ in dumps.read(content).rejects] == [3]


@pytest.mark.parametrize("bad", ["yesterday", "02-19", "soon", "03/04/2024"])
def test_the_crawl_time_must_be_a_full_date(dumps, bad):
    with pytest.raises(MoodvaneError, match="--crawled-at"):
        read(dumps, "2024-05-15", crawled_at=bad)


def test_a_year_ago_is_spread_over_that_year(dumps):
    result = read(dumps, *["1 year ago"] * 1000, **CRAWLED)
    days = Counter(time[:10] for time in result.times)
    assert "2022-01-09" <= min(days) < max(days) <= "2023-01-09"
    assert max(days.values()) < 15


def test_one_late_date_settles_day_or_month_for_the_whole_file(dumps, monkeypatch):
    monkeypatch.setattr("moodvane.ingest.sheet.BATCH_ROWS", 500)
    assert read(dumps, *["03/04/2024"] * 600, "25/04/2024").times[0][:10] == "2024-04-03"
    assert read(dumps, "03/04/24", "04/25/24").times[0][:10] == "2024-03-04"
    assert read(dumps, "04/04/2024").times[0][:10] == "2024-04-04"


@pytest.mark.parametrize("times", [["03/04/2024", "05/06/2024"], ["03/04/2024", "25/04/2024", "04/25/2024"]])
def test_day_or_month_in_doubt_is_refused(dumps, times):
    with pytest.raises(MoodvaneError, match="--date-order dmy or mdy"):
        read(dumps, *times)
    assert read(dumps, *times, date_order="dmy").times[0][:10] == "2024-04-03"


def test_weibos_two_digit_year(dumps):
    assert read(dumps, "23-1-15 10:00", date_order="ymd").times == ["2023-01-15 10:00:00"]
    with pytest.raises(MoodvaneError, match="dmy or ymd"):
        read(dumps, "23-1-15 10:00")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.datetimes(datetime(2005, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)))
def test_any_instant_reads_back_from_every_form(dumps, instant):
    forms = [
        "%Y/%m/%d %H:%M:%S",
        "%a %b %d %H:%M:%S %z %Y",
        "%B %d, %Y %I:%M:%S %p",
        "%Y%m%d%H%M%S",
        "%Y-%m-%dT%H:%M:%SZ",
    ]
    second = int(instant.timestamp())
    result = read(dumps, second, second * 1000, *map(instant.strftime, forms))
    assert result.times == [f"{instant:%Y-%m-%d %H:%M:%S}"] * 7


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from([*"0123-/:. 年月日前e+T", "2024", "59", "may", "ago", "昨天", "天", "pm", "٣"]), max_size=9
    )
)
def test_any_spelling_is_read_or_rejected(dumps, parts):
    result = read(dumps, "2024-05-15", "".join(parts), date_order="dmy", **CRAWLED)
    assert len(result.times) + len(result.rejects) == 2
