"""One test, or a few, for each of the eight promises in docs/storage.md."""

import os
import sqlite3

import numpy as np
import pyarrow.parquet as pq
import pytest
from support.sites import comments

import moodvane
from moodvane.errors import MoodvaneError
from moodvane.scoring import predict


def test_1_every_row_is_accounted_for(site):
    texts = ["很好", "", "[deleted]", "转发微博", "Очень плохо", "awful"]
    table = [(f"12345678{place}1", "2024-05-01 10:00", text) for place, text in enumerate(texts)]
    account = site("run", site.write("a.csv", [*table, table[0], ("1234567899", "no date", "好")]))
    assert [account[name] for name in ("rows", "scored", "duplicate", "skipped", "rejected")] == [8, 2, 1, 4, 1]
    assert account["skip_reasons"] == {"empty": 1, "deleted": 1, "bare_repost": 1, "unsupported_language": 1}
    (reject,) = account["rejects"]
    assert (reject["file"], reject["line"]) == (str(site.folder / "a.csv"), 9)
    assert "unreadable time" in reject["cause"]
    assert site.column("SELECT scored FROM sentiment_trend") == [2]
    assert site.column("SELECT SUM(predicted) FROM label_daily WHERE task = 'sentiment'") == [2]
    assert site.column("SELECT COUNT(*) FROM comments WHERE skip_reason IS NOT NULL AND sentiment IS NULL") == [4]


def test_2_a_comment_belongs_to_its_day_in_the_reporting_zone(site):
    # In New York, 10 March 2024 has 23 hours and 3 November has 25.
    times = ["03-10T04:59", "03-10T05:00", "03-11T03:59", "03-11T04:00", "11-03T04:00", "11-04T04:59", "11-04T05:00"]
    table = [(f"10000000{place}1", f"2024-{time}:00Z", "good") for place, time in enumerate(times)]
    site("run", site.write("new.csv", table[2:]), "--timezone", "America/New_York")
    site("run", site.write("late.csv", table[:2]))
    assert site.per_day() == {"2024-03-09": 1, "2024-03-10": 2, "2024-03-11": 1, "2024-11-03": 2, "2024-11-04": 1}


def test_2_zones_are_never_mixed(site):
    site("run", site.write("a.csv", comments(3)), "--timezone", "Asia/Shanghai")
    with pytest.raises(MoodvaneError, match="--source-timezone UTC"):
        site("run", site.write("b.csv", comments(3, seed=1)), "--timezone", "UTC")
    site.configure('timezone = "UTC"')
    with pytest.raises(MoodvaneError, match="the lake's days are in Asia/Shanghai"):
        site("run")


def test_3_the_same_comment_counts_once_and_different_ones_never_merge(site):
    table = comments(30)
    site("run", site.write("a.csv", table[:20]), site.write("overlap.csv", table[10:]))
    assert sum(site.per_day().values()) == 30
    numbered = [[(row, "2024-06-01", f"{name} {row} is good") for row in (1, 2, 3)] for name in ("tea", "cake")]
    site("run", site.write("b.csv", numbered[0]), site.write("c.csv", numbered[1]))
    site("run", site.write("d.csv", [("2024-06-02", "好")] * 2, ("date", "text")))
    assert site.per_day() == {"2024-05-01": 30, "2024-06-01": 6, "2024-06-02": 2}


def test_4_the_database_is_rebuilt_from_the_lake_and_inputs_stay(site):
    dump = site.write("a.csv", comments(200, days=5))
    before = dump.read_bytes(), dump.stat().st_mtime_ns
    site("run", dump)
    first = site.contents()
    assert site("run", dump)["published_days"] == []
    assert site.contents() == first
    assert (dump.read_bytes(), dump.stat().st_mtime_ns) == before
    dump.unlink()
    for file in site.path.glob("moodvane.db*"):
        file.unlink()
    site("publish")
    assert site.contents() == first


def test_4_a_publish_that_dies_leaves_the_day_as_it_was(any_site, monkeypatch):
    site = any_site
    site("run", site.write("a.csv", comments(50)))
    before = site.contents()

    def die(*_):
        assert site.contents() == before  # as a reader sees it meanwhile
        raise MoodvaneError("the end")

    with monkeypatch.context() as patch:
        patch.setattr("moodvane.warehouse.writing.replace_trends", die)
        with pytest.raises(MoodvaneError, match="the end"):
            site("run", site.write("b.csv", comments(20, seed=1)))
    assert site.contents() == before
    site("run")
    assert site.column("SELECT scored FROM sentiment_trend") == [70]


def test_5_a_score_depends_only_on_the_text_and_the_version(new_site, monkeypatch):
    monkeypatch.setattr("moodvane.scoring.pool._POOL_PAYS_FROM_BYTES", 0)
    monkeypatch.setattr("moodvane.scoring.pool.CHUNK_TEXTS", 37)
    table = [(key, time, text * (1 + place % 9)) for place, (key, time, text) in enumerate(comments(300))]
    site = new_site()
    site.configure("workers = 3")
    site("run", site.write("a.csv", table))
    stored = {row["text"]: row["sentiment_negative"] for row in site.sql("SELECT * FROM comments")}
    monkeypatch.undo()
    alone = [moodvane.predict(text)["sentiment_negative"].item() for _, _, text in table[:40]]
    np.testing.assert_allclose(alone, [stored[text] for _, _, text in table[:40]], atol=1e-5)


def test_6_a_version_is_an_immutable_folder_without_pickles(site, monkeypatch):
    for loader in ("pickle.load", "torch.load"):
        monkeypatch.setattr(loader, lambda *_, **__: pytest.fail("unpickled"))
    predict._scorer.cache_clear()
    moodvane.predict(["好", "good"])
    monkeypatch.undo()
    site("run", site.write("a.csv", comments(10)))
    (version,) = set(site.column("SELECT model_version FROM comments WHERE language = 'zh'"))
    folder = site.path / "models" / version
    assert {"model.json", "weights.safetensors", "vocabulary.json", "card.md"} <= {
        file.name for file in folder.iterdir()
    }
    assert "rjieba" in (folder / "model.json").read_text("utf-8")
    weights = bytearray((folder / "weights.safetensors").read_bytes())
    weights[-1] ^= 1
    (folder / "weights.safetensors").write_bytes(weights)
    with pytest.raises(MoodvaneError, match="has changed since"):
        site("run", site.write("b.csv", comments(10, seed=1)))


def test_7_scoring_needs_no_network(site):
    refusal = "import socket\nsocket.socket.connect = socket.getaddrinfo = lambda *_, **__: __import__('os')._exit(9)\n"
    (site.folder / "sitecustomize.py").write_text(refusal)
    result = site.shell("run", site.write("a.csv", comments(20)), env=os.environ | {"PYTHONPATH": str(site.folder)})
    assert result.returncode == 0, result.stderr
    assert site.column("SELECT scored FROM sentiment_trend") == [20]


def test_8_authors_are_not_stored(site):
    table = [
        ("2024-05-01", "好", "Zebulon", "u8675309"),
        ("2024-05-01", "好", "Quixote", "u5551212"),
        ("never", "好", "Xanadu", "u1"),
    ]
    site("run", site.write("a.csv", table, ("date", "text", "nickname", "user_id")))
    assert site.per_day() == {"2024-05-01": 2}
    stored = "\n".join(sqlite3.connect(site.path / "moodvane.db").iterdump())
    for file in (site.path / "lake").rglob("[!.]*.*"):
        stored += str(pq.read_table(file).to_pylist()) if file.suffix == ".parquet" else file.read_text("utf-8")
    assert "好" in stored
    assert not any(secret in stored for secret in ("Zebulon", "Quixote", "Xanadu", "8675309", "5551212"))
