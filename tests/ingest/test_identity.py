from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.ingest.identity import Tally

TIME = "2024-05-01 10:00:00"


def row(id, text="好", time=TIME, **more):
    return {"id": id, "text": text, "time": time, **more}


def total(dumps, *files, **options):
    return len(set().union(*(dumps.read(file, **options).keys for file in files)))


@pytest.mark.parametrize("id", ["4820628001264602", "4820628001264600", "c17", "20240501", "6638f1c2000000001e03a9b4"])
def test_an_edit_with_new_likes_keeps_the_key(dumps, id):
    assert total(dumps, [row(id, "好", user="ann", likes=1)], [row(id, "不好", user="ann", likes=9)]) == 1


def test_a_sound_id_that_ends_in_zero_takes_an_edit_without_an_author(dumps):
    first, again = ([row(4820628001264600 + n, f"{text} {n}") for n in range(20)] for text in ("good", "bad"))
    assert total(dumps, first, again) == 20


def test_files_that_number_their_rows_lose_nothing_and_double_nothing(dumps):
    assert total(dumps, [row(1, "a"), row(2, "b")], [row(1, "c"), row(2, "d")]) == 4
    assert total(dumps, [row(1, "a"), row(2, "b")], [row(1, "b"), row(2, "c")]) == 3


@pytest.mark.parametrize("id", ["c1", "comment_000000001"])
def test_files_that_reuse_short_ids_lose_nothing(dumps, id):
    assert total(dumps, [row(id, "a")], [row(id, "b", "2024-05-02 10:00:00")]) == 2


def test_two_people_who_wrote_the_same_both_count(dumps):
    assert total(dumps, [row(None), row(None)]) == 2
    assert total(dumps, [row(1), row(2)]) == 2
    assert total(dumps, [row(None, user="ann")], [row(None, user="bo")]) == 2
    assert total(dumps, [row(None, user="匿名用户"), row(None, user="匿名用户")]) == 2
    assert total(dumps, [row(None, video_id=1)], [row(None, video_id=2)]) == 2


def test_a_row_written_twice_counts_once(dumps):
    assert total(dumps, [row(1), row(2), row(1), row(2)]) == 2
    assert total(dumps, [row(None, user="ann", keyword="tea"), row(None, user="ann", keyword="milk")]) == 1


@pytest.mark.parametrize("id", ["4.75E+15", "4,75E+15", "4750000000000010", "1790000000000000000", "nan", "#N/A", "0"])
@pytest.mark.parametrize("author", [{}, {"user": "ann"}])
def test_damaged_ids_never_merge_comments(dumps, id, author):
    rows = [row(id, "a", **author), row(id, "b", **author)]
    assert total(dumps, rows, rows) == 2
    assert len(set(dumps.read(rows)["comment_id"])) == 2


def test_ids_that_became_floats_never_merge_comments(dumps):
    rows = [row(float(1790000000000000001), "a"), row(float(1790000000000000002), "b")]
    assert total(dumps, rows, name="dump.parquet") == total(dumps, rows, name="dump.xlsx") == 2


@pytest.mark.parametrize(
    "spelled",
    ["4820628001264602\t", "'4820628001264602", '="4820628001264602"', "4820628001264602.0", "4,820,628,001,264,602"],
)
def test_an_id_is_the_same_in_a_spreadsheets_wrapping(dumps, spelled):
    assert dumps.read([row(spelled)])["comment_id"] == ["4820628001264602"]


def test_an_id_column_that_is_really_the_users_loses_nothing(dumps):
    assert total(dumps, [row(5550123456, "a"), row(5550123456, "b", "2024-05-02 08:00:00")]) == 2


def test_sources_do_not_share_comments(dumps):
    rows = [row("4820628001264602"), row(None)]
    assert not dumps.read(rows, source="a").keys & dumps.read(rows, source="b").keys


def test_a_later_crawl_of_relative_times_adds_nothing(dumps):
    first = dumps.read([row(None, time="3小时前"), row("c2", time="1天前")], crawled_at="2024-05-01 10:00")
    later = dumps.read([row(None, time="4天前"), row("c2", time="5天前")], crawled_at="2024-05-05 16:00")
    assert first["key"] == later["key"]


def test_authors_go_no_further_than_the_hash(dumps):
    result = dumps.read([row(None, user_id="5550123456", nickname="ann-marie")])
    assert "5550123456" not in str(result.table.to_pylist()) and "ann-marie" not in str(result.table.to_pylist())


IDS = {
    "platform": lambda n: 4820628001264598 + n,
    "short": lambda n: f"c{n}",
    "row numbers": lambda n: n,
    "zeroed": lambda n: (4820628001264598 + n) // 10 * 10,
    "exponent": lambda n: "4.82E+15",
    "none": lambda n: None,
}


@pytest.mark.parametrize("ids", IDS)
@settings(max_examples=15, deadline=None, derandomize=True)
@given(data=st.data())
def test_order_splitting_overlap_and_format_do_not_change_the_comments(dumps, ids, data):
    times = st.sampled_from([TIME, "2024-05-01 10:00:01", "2024-05-02 00:00:00"])
    drawn = data.draw(st.lists(st.tuples(st.sampled_from(["好", "bad", ""]), times), min_size=1, max_size=12))
    rows = [row(IDS[ids](n), text, time, user=f"u{n}") for n, (text, time) in enumerate(drawn)]
    shuffled = data.draw(st.permutations(rows))
    cut = data.draw(st.integers(0, len(rows)))
    files = [shuffled[:cut], shuffled[cut:], data.draw(st.lists(st.sampled_from(rows), max_size=6))]
    names = st.sampled_from(["dump.csv", "dump.jsonl", "dump.parquet"])
    keys = set().union(*(dumps.read(file, data.draw(names)).keys for file in files if file))
    assert keys == dumps.read(rows).keys
    assert len(keys) == len(rows)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("好差"), st.sampled_from("123")), min_size=1, max_size=12), st.randoms())
def test_identical_anonymous_rows_all_count_in_any_order_and_any_split_by_day(dumps, drawn, random):
    rows = [{"text": text, "date": f"2024-05-0{day}"} for text, day in drawn]
    shuffled = random.sample(rows, len(rows))
    halves = [[r for r in shuffled if r["date"][-1] in days] for days in ("12", "23")]
    assert total(dumps, rows, shuffled, *filter(None, halves)) == len(rows)


def test_tally_counts_across_batches():
    hashes = np.random.default_rng(0).integers(0, 2**64, 50, np.uint64).repeat(4)
    np.random.default_rng(1).shuffle(hashes)
    tally, seen, expected = Tally(), Counter(), []
    for value in hashes.tolist():
        expected.append(seen[value])
        seen[value] += 1
    assert np.concatenate([tally.earlier(part) for part in np.split(hashes, 5)]).tolist() == expected
