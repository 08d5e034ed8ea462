"""The tasks that the DAGs share. Each runs the command line in a process of its own.

A Celery worker's process may not start a pool of its own, and a subprocess also gives its memory back.
"""

import json
import logging
import os
import subprocess
import sys
from datetime import timedelta
from typing import Any

import pendulum
from airflow.sdk import Asset, Metadata, task

TRENDS = Asset("moodvane_trends")
DEFAULTS: dict[str, Any] = {
    "start_date": pendulum.datetime(2025, 1, 1, tz=os.environ.get("MOODVANE_TIMEZONE") or "UTC"),
    "catchup": False,
    "max_active_runs": 1,
    "default_args": {
        "retries": 3,
        "retry_delay": timedelta(seconds=int(os.environ.get("MOODVANE_AIRFLOW_RETRY_SECONDS") or 120)),
    },
    "tags": ["moodvane"],
}
# Where scoring runs: give these a GPU worker's pool and queue.
SCORING: dict[str, Any] = {
    "pool": os.environ.get("MOODVANE_AIRFLOW_POOL") or "default_pool",
    "queue": os.environ.get("MOODVANE_AIRFLOW_QUEUE") or "default",
    "max_active_tis_per_dag": int(os.environ.get("MOODVANE_AIRFLOW_SHARDS_AT_ONCE") or 2),
}

log = logging.getLogger(__name__)


def moodvane(*arguments: object) -> Any:
    """Run a command and return its JSON result. What it says on the way goes to the task's log."""
    if not os.environ.get("MOODVANE_HOME"):
        raise RuntimeError("Set MOODVANE_HOME in the environment of Airflow's workers.")
    command = [sys.executable, "-m", "moodvane", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@task
def ingest() -> None:
    result = moodvane("ingest", "--keep-going")
    log.info("Ingested: %s" if result["files"] > result["unchanged_files"] else "No new files. %s", result)


def shards_of(*arguments: object) -> list[dict[str, Any]]:
    result = moodvane("plan", *arguments)
    log.info("%s comments to score on %s days.", result["comments"], len(result["days"]))
    return [{"plan": result["plan"], "shard": shard} for shard in range(result["shards"])]


@task(**SCORING)
def score(plan: str, shard: int) -> None:
    log.info("Scored: %s", moodvane("score", "--plan", plan, "--shard", shard))


@task(outlets=[TRENDS], trigger_rule="none_failed")  # with nothing to score, `score` is skipped
def publish(*arguments: str) -> Any:
    result = moodvane("publish", *arguments)
    log.info("Published: %s", result)
    yield Metadata(TRENDS, {"days": len(result["published_days"])})
