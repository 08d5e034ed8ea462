import csv

import openpyxl
import pytest
from support.sites import PHRASES, comments

from moodvane.errors import MoodvaneError

FORMULA = "=cmd|' /c calc'!A1 is wonderful"


@pytest.fixture
def sample(site):
    """A home, and 120 of its comments labelled by someone to whom all praise is merely neutral."""
    table = [(f"48206280012{key[-5:]}", time, text) for key, time, text in comments(400, days=2)]
    site("run", site.write("a.csv", table))
    site("labels", "sample", "--size", 120, "--seed", 1, "--output", site.folder / "sample.csv")
    rows = read(site.folder / "sample.csv")
    assert len({row["comment_id"] for row in rows}) == 120
    assert {row["label"] for row in rows} == {""}
    return [
        row | {"label": "negative" if row["text"].startswith(tuple(PHRASES["negative"])) else "neutral"} for row in rows
    ]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(site, rows, encoding="utf-8", delimiter=","):
    with (site.folder / "back.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([list(rows[0]), *(row.values() for row in rows)])
    return site.folder / "back.csv"


def test_labels_correct_the_trend_from_the_next_run(site, sample):
    site("run", site.write("other.csv", comments(50, "2024-06-01", seed=5)), "--source", "other")
    result = site("labels", "import", save(site, sample))
    assert result["accuracy"] == pytest.approx(sum(row["label"] == "negative" for row in sample) / 120, abs=0.1)
    assert site.column("SELECT corrected FROM sentiment_trend") == [0, 0, 0]
    site("run")
    first, _, other = site.sql("SELECT * FROM sentiment_trend ORDER BY day")
    assert (first["corrected"], first["interval_kind"]) == (1, "sampling and model error")
    assert first["neutral_share"] == pytest.approx(0.7, abs=0.1)
    assert (other["corrected"], other["interval_kind"]) == (0, "sampling error only")
    assert other["neutral_share"] < 0.3


def test_a_sample_comes_back_however_excel_saved_it(site, sample):
    site("labels", "import", save(site, sample))
    stored = site.home.lake.read_json("labels/labels.json")
    rounded = [
        row | {"comment_id": "4.82063E+15", "label": {"negative": "负面", "neutral": " Neutral"}[row["label"]]}
        for row in sample
    ]
    keyless = [{name: row[name] for name in ("comment_id", "text", "label")} for row in rounded]
    book = openpyxl.Workbook()
    for row in [list(sample[0]), *([float(row["comment_id"]), *list(row.values())[1:]] for row in sample)]:
        book.active.append(row)
    book.save(site.folder / "back.xlsx")
    for write in (
        lambda: save(site, rounded, "gbk", ";"),
        lambda: save(site, keyless, "utf-16", "\t"),
        lambda: site.folder / "back.xlsx",
    ):
        site.home.lake.remove("labels/labels.json")
        site("labels", "import", write())
        assert site.home.lake.read_json("labels/labels.json") == stored


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "meh"}, "row 1: the label 'meh'"),
        ({"label": "0"}, "is unclear"),
        ({"comment_id": "x", "text": "y", "moodvane_key": "z"}, "no such comment"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_taken(site, sample, change, message):
    with pytest.raises(MoodvaneError, match=message):
        site("labels", "import", save(site, [sample[0] | change, *sample[1:]]))
    assert site("status")["labels"] == 0


def test_a_sample_runs_no_formula_and_overwrites_no_labels(site):
    site("run", site.write("a.csv", [(1, "2024-05-01", FORMULA), (2, "2024-05-01", "[deleted]")]))
    site("labels", "sample", "--output", output := site.folder / "sample.csv")
    assert [row["text"] for row in read(output)] == [f"'{FORMULA}"]
    with pytest.raises(MoodvaneError, match="already exists"):
        site("labels", "sample", "--output", output)
