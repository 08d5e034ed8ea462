"""Each DAG, run through Airflow."""

import json
import os
import subprocess
import sys

import pytest
from support.sites import comments


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    folder = subprocess.check_output([sys.executable, "-m", "moodvane", "dags"], text=True).strip()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "MOODVANE"))
    } | {
        "AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")),
        "AIRFLOW__CORE__DAGS_FOLDER": folder,
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "MOODVANE_AIRFLOW_RETRY_SECONDS": "1",
    }

    def run(*arguments, site=None, succeeds=True):
        own = {"MOODVANE_HOME": str(site.path)} if site else {}
        command = [sys.executable, "-m", "airflow", *arguments]
        result = subprocess.run(
            command, env=environment | own, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert (result.returncode == 0) == succeeds, result.stdout[-6000:]
        return result.stdout

    run("db", "migrate")
    return run


def test_nightly_publishes_by_the_comments_days_even_beside_a_bad_file(airflow, site):
    site.write("home/inbox/a.csv", comments(40, days=2))
    site.write("home/inbox/bad.csv", [(1, 2)], ("a", "b"))
    log = airflow("dags", "test", "moodvane_nightly", "2025-06-01", site=site, succeeds=False)
    assert "The last ingest failed" in log
    assert site.per_day() == {"2024-05-01": 20, "2024-05-02": 20}
    assert site.column("SELECT COUNT(DISTINCT day) FROM telling_comments") == [2]
    assert (site.path / "report.html").exists()


def test_a_night_without_files_succeeds_and_says_so(airflow, site):
    assert "No new files" in airflow("dags", "test", "moodvane_nightly", site=site)
    assert site("status")["ok"]


def test_backfill_fans_out_over_its_days(airflow, site):
    site.write("home/inbox/a.csv", comments(100, days=5))
    conf = {"first_day": "2024-05-02", "last_day": "2024-05-05", "shard_size": 40}
    airflow("dags", "test", "moodvane_backfill", "--conf", json.dumps(conf), site=site)
    assert site.per_day() == {f"2024-05-0{day}": 20 for day in (2, 3, 4, 5)}
    assert len(site.home.lake.read_json(f"plans/{site.home.lake.names('plans')[0]}")["shards"]) == 2


def test_a_refused_refresh_is_no_failure(airflow, site):
    site("run", site.write("a.csv", comments(20)))
    before = site("models", "list"), site.contents()
    assert "too little text" in airflow("dags", "test", "moodvane_refresh", site=site)
    assert (site("models", "list"), site.contents()) == before
