import random

import pytest
from support.sites import age, comments

from moodvane.lake import staging
from moodvane.lake.manifest import Conflict, Manifest

LIKED = ("comment_id", "created_at", "text", "likes", "keyword")
ID = "4820628001264602"


@pytest.mark.parametrize("seed", range(4))
def test_order_splitting_and_overlap_do_not_change_the_result(new_site, monkeypatch, seed):
    draw, table = random.Random(seed), comments(150, days=6, seed=seed)
    header = ("comment_id", "created_at", "text")
    if seed % 2:  # without ids
        table, header = [row[1:] for row in table], header[1:]
    whole, pieces = new_site(), new_site()
    whole("run", whole.write("all.csv", table, header))
    monkeypatch.setattr(staging, "SEGMENT_ROWS", 23)
    draw.shuffle(table)
    for number in range(4):
        part = table[number::4] + draw.sample([row for place, row in enumerate(table) if place % 4 != number], 30)
        pieces("run", pieces.write(f"{number}.csv", part, header))
    assert pieces.contents() == pytest.approx(whole.contents(), abs=1e-5)


def test_a_recrawl_updates_the_comment_and_an_older_copy_does_not(site):
    site("run", age(site.write("1.csv", [(ID, "2024-05-01 10:00", "太好了", 1, "tea")], LIKED), 100))
    account = site("run", site.write("2.csv", [(ID, "2024-05-02 10:00", "太差了，非常失望", 9, "cake")], LIKED))
    assert (account["scored"], account["updated"]) == (1, 1)
    assert (
        site("run", age(site.write("0.csv", [(ID, "2024-05-01 10:00", "好", 0, "tea")], LIKED), 200))["duplicate"] == 1
    )
    assert site.sql("SELECT day, likes, sentiment FROM comments") == [
        {"day": "2024-05-02", "likes": 9, "sentiment": "negative"}
    ]
    assert (
        site.column("SELECT day FROM sentiment_trend") == site.column("SELECT day FROM quality_daily") == ["2024-05-02"]
    )
    assert site.column("SELECT topic FROM topic_trend ORDER BY topic") == ["cake", "tea"]


def test_copies_within_a_file_merge_to_the_last(site):
    table = [(ID, "2024-05-01 10:00", f"good {copy}", copy, f"topic {copy % 3}") for copy in range(7)]
    assert site("run", site.write("a.csv", table, LIKED))["duplicate"] == 6
    assert site.sql("SELECT text, likes FROM comments") == [{"text": "good 6", "likes": 6}]
    assert site.column("SELECT COUNT(*) FROM comment_topics") == [3]


def test_an_estimated_time_keeps_the_day_of_the_earliest_crawl(site):
    site("run", site.write("a.csv", [(ID, "3小时前", "好")]), "--crawled-at", "2024-05-01 12:00")
    site("run", site.write("b.csv", [(ID, "2天前", "好")]), "--crawled-at", "2024-05-04 08:00")
    assert site.per_day() == {"2024-05-01": 1}


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_file_caught_while_being_written_ends_up_whole_and_counted_once(new_site, with_ids):
    table, header = (
        [row[not with_ids :] for row in comments(40, days=3)],
        ("comment_id", "created_at", "text")[not with_ids :],
    )
    clean, growing = new_site(), new_site()
    clean("run", dump := clean.write("a.csv", table, header))
    content, path = dump.read_bytes(), growing.path / "inbox" / "a.csv"
    path.parent.mkdir()
    for size in (0, 9, len(content) // 3, len(content) // 2, len(content) - 5, len(content)):
        path.write_bytes(content[:size])
        growing.invoke("run")
    assert growing.contents() == pytest.approx(clean.contents(), abs=1e-5)


def test_reading_a_file_again_with_other_options_replaces_the_first_reading(site):
    dump = site.write("a.csv", [("2024-05-01 23:00", "good")], ("time", "text"))
    site("run", dump)
    site("run", dump, "--source-timezone", "America/Los_Angeles", "--source", "forum")
    assert site("run", dump)["unchanged_files"] == 1
    assert site.sql("SELECT day, source FROM comments") == [{"day": "2024-05-02", "source": "forum"}]


def test_replacing_a_reading_keeps_what_another_file_also_holds(site):
    table = comments(5)
    site("run", first := site.write("a.csv", table), site.write("b.csv", table[:2]))
    site("run", first, "--source", "forum")
    assert site.column("SELECT COUNT(*) FROM comments GROUP BY source ORDER BY source") == [2, 5]


def test_one_bad_file_does_not_stop_the_others(site):
    site.write("home/inbox/deep/good.csv", comments(4))
    bad = site.write("home/inbox/bad.csv", [(1, 2)], ("a", "b"))
    site.write("home/inbox/.hidden.csv", comments(4, seed=1))
    result = site("run", exit_code=1)
    assert (result["scored"], len(result["failed"])) == (4, 1)
    assert "bad.csv" in site("status", exit_code=1)["problems"][0]
    bad.unlink()
    site("run")
    assert site("status")["ok"]


def test_a_file_that_fails_midway_stores_nothing(site, monkeypatch):
    from moodvane.errors import MoodvaneError
    from moodvane.ingest import comments as reading

    def failing(*arguments, read=reading.read_comments):
        yield from read(*arguments)
        raise MoodvaneError("cut short")

    monkeypatch.setattr(reading, "read_comments", failing)
    assert site("run", dump := site.write("a.csv", comments(9)), exit_code=1)["rows"] == 0
    assert site.home.lake.names("comments") == []
    monkeypatch.undo()
    assert site("run", dump)["scored"] == 9


def test_two_writers_cannot_both_commit_one_revision(site):
    site("ingest", site.write("a.csv", comments(2)))
    lake = site.home.lake
    first, second = Manifest.load(lake), Manifest.load(lake)
    first.save(lake)
    with pytest.raises(Conflict):
        second.save(lake)


def test_a_crawl_time_is_not_carried_over_to_a_later_crawl(site):
    table = [(ID, "3小时前", "好"), ("4820628001264711", "1小时前", "差")]
    site("run", site.write("a.csv", table[:1]), "--crawled-at", "2024-05-01 12:00")
    grown = site.write("a.csv", table)
    assert "--crawled-at" in site("run", grown, exit_code=1)["failed"][0]
    site("run", grown, "--crawled-at", "2024-05-09 12:00")
    assert site.per_day() == {"2024-05-01": 1, "2024-05-09": 1}
