"""The same behaviour on SQLite, PostgreSQL and MariaDB."""

import re
import subprocess
from importlib.resources import files

import pytest
import sqlalchemy as sa
from support import servers
from support.sites import comments

from moodvane.errors import MoodvaneError
from moodvane.warehouse import writing
from moodvane.warehouse.database import Database

HEADER = ("comment_id", "created_at", "text", "likes", "keyword")
AWKWARD = ["'); DROP TABLE comments; --", 'a "b", \\N \\.\n\\.\nc 😀', "%s :day ? {x}", "", "NULL", "长文" * 40_000]


def crisis(site):
    """Nine calm days, one without data, and a bad one on which the complaints are liked and one is pasted."""
    calm = [(*row, 0, "Tea" if place % 2 else "tea") for place, row in enumerate(comments(900, "2024-04-27", 9, 0.2))]
    bad = [(*row, 0, "tea") for row in comments(100, "2024-05-07", negative=0.2, seed=1)]
    bad += [
        (key, time, f"checkout crashes, terrible {key}", 50, "tea")
        for key, time, _ in comments(70, "2024-05-07", seed=2)
    ]
    bad += [(key, time, "awful, I hate this update", 50, "tea") for key, time, _ in comments(30, "2024-05-07", seed=3)]
    site("run", site.write("calm.csv", calm, HEADER), site.write("bad.csv", bad, HEADER), "--source", "shop")
    site("drivers")


def test_every_view_and_query_gives_what_sqlite_gives(any_site, new_site):
    reference = new_site()
    for site in (any_site, reference):
        crisis(site)
    given = {"first": "2024-05-01", "last": "2024-05-31", "day": "2024-05-07", "topic": "tea", "share": 0.12}
    views = [f"SELECT * FROM {file.name[:-4]}" for file in files("moodvane.sql").joinpath("views").iterdir()]
    queries = [file.read_text("utf-8") for file in files("moodvane.sql").joinpath("queries").iterdir()]
    assert len(queries) == 12
    for query in views + queries:
        parameters = {name: given[name] for name in re.findall(r":(\w+)", query)} | (
            {"share": 0.3} if "Since" in query else {}
        )
        found, expected = (sorted(site.sql(query, **parameters), key=_names) for site in (any_site, reference))
        assert expected, query
        assert found == [pytest.approx(row, abs=1e-6) for row in expected], query


def _names(row):
    return [value for value in row.values() if isinstance(value, str)]


def test_the_views_add_up(site):
    crisis(site)
    days = {row["day"]: row for row in site.sql("SELECT * FROM sentiment_trend")}
    assert len(days) == 10
    assert "2024-05-06" not in days
    for row in days.values():
        assert row["negative_share"] + row["neutral_share"] + row["positive_share"] == pytest.approx(1)
        assert 0 <= row["negative_share_low"] <= row["negative_share"] <= row["negative_share_high"] <= 1

    def share(first, last):
        chosen = [row for day, row in days.items() if first <= day <= last]
        return pytest.approx(
            sum(row["scored"] * row["negative_share"] for row in chosen) / sum(row["scored"] for row in chosen)
        )

    assert site.column("SELECT week FROM sentiment_weekly ORDER BY week") == ["2024-04-22", "2024-04-29", "2024-05-06"]
    assert site.column("SELECT negative_share FROM sentiment_monthly WHERE month = '2024-05-01'") == [
        share("2024-05", "2024-06")
    ]
    assert site.column("SELECT negative_share FROM sentiment_rolling WHERE day = '2024-05-07'") == [
        share("2024-05-01", "2024-05-07")
    ]
    assert (
        site.column("SELECT negative_share FROM liked_trend WHERE day = '2024-05-07'")[0]
        > 0.9
        > days["2024-05-07"]["negative_share"]
    )
    assert site.sql("SELECT copied_share, most_copies FROM quality_daily WHERE copied_share > 0") == [
        {"copied_share": 0.15, "most_copies": 30}
    ]
    assert site.sql("SELECT day, label FROM alerts WHERE topic = '' AND label = 'negative'") == [
        {"day": "2024-05-07", "label": "negative"}
    ]
    assert {"checkout", "crashes"} <= set(
        site.column("SELECT term FROM drivers WHERE day = '2024-05-07' AND topic = ''")
    )


def test_text_stays_text(any_site):
    table = [(key, time, text) for (key, time, _), text in zip(comments(len(AWKWARD)), AWKWARD, strict=True)]
    any_site("run", any_site.write("a.csv", table), "--source", '它\'s "x"')
    assert any_site.column("SELECT text FROM comments ORDER BY comment_id") == AWKWARD
    assert set(any_site.column("SELECT source FROM label_daily")) == {'它\'s "x"'}


def test_chinese_has_only_the_toxic_label(any_site):
    any_site("run", any_site.write("a.csv", [(1, "2024-05-01", "很好"), (2, "2024-05-02", "fine")]))
    assert any_site.column("SELECT COUNT(*) FROM toxicity_trend GROUP BY day ORDER BY day") == [1, 6]
    assert any_site.column("SELECT language FROM comments WHERE toxicity_threat IS NULL AND toxicity_toxic >= 0") == [
        "zh"
    ]


def test_changing_topics_republishes_without_rescoring(any_site):
    site = any_site
    site(
        "run",
        site.write(
            "a.csv", [(1, "2024-05-01", "Acme is great"), (2, "2024-05-01", "acmeish"), (3, "2024-05-02", "艾克米不行")]
        ),
    )
    scores = site.home.lake.names("scores")
    site.configure('[topics.acme]\ninclude = ["ACME", "艾克米"]')
    site("run")
    assert site.column("SELECT scored FROM topic_trend ORDER BY day") == [1, 1]
    assert site.column("SELECT SUM(scored) FROM label_daily WHERE label = 'negative'") == [3]
    assert site.home.lake.names("scores") == scores


def test_an_open_reader_blocks_nothing(any_site):
    any_site("run", any_site.write("a.csv", comments(10)))
    with Database(any_site.home).transaction() as reader:
        count = sa.text("SELECT SUM(scored) FROM sentiment_trend")
        assert reader.scalar(count) == 10
        any_site("run", any_site.write("b.csv", comments(10, seed=1)))
        assert reader.scalar(count) == 10
    assert any_site.column("SELECT SUM(scored) FROM sentiment_trend") == [20]


def test_runs_at_once_give_the_right_totals(any_site):
    site, table = any_site, comments(600, days=6)
    dumps = site.write("a.csv", table[:400]), site.write("b.csv", table[200:])
    commands = ("run", dumps[0]), ("run", dumps[1]), ("backfill", *dumps, "--from", "2024-05-02", "--to", "2024-05-04")
    running = [subprocess.Popen(site.command(*each), stdout=subprocess.DEVNULL) for each in commands]
    assert [each.wait() for each in running] == [0, 0, 0]
    assert site.column("SELECT scored FROM sentiment_trend") == list(site.per_day().values()) == [100] * 6


@pytest.mark.parametrize(
    ("server", "drop"),
    [("postgres", "SELECT pg_terminate_backend(pg_backend_pid())"), ("mariadb", "KILL CONNECTION_ID()")],
)
def test_a_database_that_drops_midway_heals_on_a_rerun(request, new_site, monkeypatch, server, drop):
    site, clean = new_site(), new_site()
    site.configure(f'database = "{request.getfixturevalue(server).new_database()}"')
    clean("run", dump := site.write("a.csv", comments(60, days=3)))
    with monkeypatch.context() as patch:
        patch.setattr(writing, "replace_trends", lambda _, connection, __: connection.exec_driver_sql(drop))
        with pytest.raises(MoodvaneError, match="run again"):
            site("run", dump)
    assert site.per_day() == {}
    assert "publish failed" in site("status", exit_code=1)["problems"][0]
    site("run", dump)
    assert site.contents() == pytest.approx(clean.contents(), abs=1e-6)


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_passwords_never_reach_a_message(request, site, monkeypatch, server):
    url = request.getfixturevalue(server).new_database()
    unreachable = re.sub(r":\d+/", f":{servers.free_port()}/", url)
    for broken in (url + "x", unreachable, url.replace("s3cret", "x@s3cret"), url.replace("://", ":/")):
        monkeypatch.setenv("MOODVANE_DATABASE", broken)
        result = site.shell("run")
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert "s3cret" not in result.stdout + result.stderr
    monkeypatch.setenv("MOODVANE_DATABASE", url)
    assert "s3cret" not in str(site("run")) + str(site("status"))


def test_another_lakes_database_is_left_alone(site, new_site):
    site("run", site.write("a.csv", comments(5)))
    other = new_site()
    other.configure(f'database = "sqlite:///{site.path}/moodvane.db"')
    with pytest.raises(MoodvaneError, match="holds comments that the lake"):
        other("run", other.write("b.csv", comments(3, seed=1)))
    assert site.per_day() == {"2024-05-01": 5}


def test_newer_formats_are_refused(site):
    site("run", site.write("a.csv", comments(5)))
    with Database(site.home).transaction(write=True) as connection:
        connection.exec_driver_sql("UPDATE publication SET format_version = 99")
    with pytest.raises(MoodvaneError, match="database has the newer format 99"):
        site("status")
    site.home.lake.write_json("manifest/0000009999.json", {"format_version": 99})
    with pytest.raises(MoodvaneError, match="lake has the newer format 99"):
        site("ingest")
