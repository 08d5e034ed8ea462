import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest
from support.sites import comments

EXAMPLE = Path(__file__).parents[2] / "examples" / "comments.csv"


def test_the_example_shows_its_outage(site):
    shown = site.invoke("run", EXAMPLE, "--timezone", "Asia/Shanghai").stdout
    assert all(word in shown for word in ("scored", "duplicate", "skipped", "rejected", "2026-03-16"))
    assert len(site.sql(shown.splitlines()[-1])) == 21
    assert "Alert 2026-03-16: sentiment negative rose" in site.invoke("trends").stdout
    assert "闪退" in site.invoke("drivers", "--to", "2026-03-16").stdout
    weeks = list(
        csv.DictReader(io.StringIO(site.invoke("trends", "--by", "week", "--topic", "云叶 app", "--csv").stdout))
    )
    assert [week["week"] for week in weeks] == ["2026-03-02", "2026-03-09", "2026-03-16"]
    assert [row["month"] for row in site("trends", "--task", "toxicity", "--by", "month")] == ["2026-03-01"]
    assert "unknown words" in site.invoke("status").stdout


@pytest.mark.parametrize(
    ("settings", "arguments", "named"),
    [
        ("", ["run", "missing.csv"], ["missing.csv", "no such file"]),
        ("", ["run", "untimed.csv"], ["untimed.csv", "--time-column"]),
        ("", ["run", "broken.parquet"], ["broken.parquet"]),
        ("", ["run", "--timezone", "Mars/Olympus"], ["Mars/Olympus", "Asia/Shanghai"]),
        ("timzone = 'UTC'", ["run"], ["moodvane.toml", "timzone"]),
        ("workers = 0", ["run"], ["moodvane.toml", "workers"]),
        ("[topics", ["run"], ["moodvane.toml", "line 1"]),
        ("[tasks.mine]\nmodel = 'nowhere'", ["run"], ["nowhere", "not a model folder"]),
        ("", ["backfill", "--from", "2024-02-01", "--to", "2024-01-01"], ["is after"]),
        ("", ["trends", "--topic", "nope"], ["No topic 'nope'"]),
        ("", ["models", "rollback"], ["No promotion"]),
    ],
)
def test_bad_input_gets_one_line(site, settings, arguments, named):
    site.configure(settings)
    site.write("untimed.csv", [("好",)], ("text",))
    (site.folder / "broken.parquet").write_bytes(b"PAR1 and no more")
    result = site.shell(*arguments, cwd=site.folder)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert all(part in line for part in named)


def test_status_fails_once_the_last_publish_is_old(site):
    site("run")
    assert site("status")["ok"]
    site.home.lake.write_json("state/publish.json", {"ended_at": "2020-01-01T00:00:00+00:00", "failures": []})
    assert "Stale" in site("status", exit_code=1)["problems"][0]


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [(["run", "--help"], "numpy pydantic_settings sqlalchemy"), (["run"], "torch pandas alembic")],
)
def test_idle_commands_import_nothing_heavy(site, arguments, heavy):
    site("run", site.write("home/inbox/a.csv", comments(5)))
    command = [sys.executable, "-X", "importtime", *site.command(*arguments)[1:]]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.split("|")[-1].strip() for line in imports.splitlines()} & set(heavy.split())
