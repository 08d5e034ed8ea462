"""Backfill 162 days through a real scheduler, two Celery workers, Redis, PostgreSQL and S3, all on loopback.

    python benchmarks/cluster.py DATA_FOLDER

One worker is killed while it scores. The database must end equal to that of a single `run`. Needs the `test`,
`airflow`, `celery`, `postgres` and `s3` extras, PostgreSQL and redis-server.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa

from moodvane.storage import Folder

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import servers
from support.sites import Site

AIRFLOW = [str(Path(sys.executable).with_name("airflow"))]
CONF = {"first_day": "2020-01-01", "last_day": "2020-06-10", "shard_size": 12_000}


def airflow_settings(folder: Path, metadata: str, redis: int, api: int) -> dict[str, str]:
    settings = {
        "CORE__EXECUTOR": "CeleryExecutor",
        "CORE__DAGS_FOLDER": str(Path(__file__).parents[1] / "dags"),
        "CORE__LOAD_EXAMPLES": "False",
        "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{api}/execution/",
        "DATABASE__SQL_ALCHEMY_CONN": metadata,
        "CELERY__RESULT_BACKEND": f"db+{metadata}",
        "CELERY__BROKER_URL": f"redis://127.0.0.1:{redis}/0",
        "API__HOST": "127.0.0.1",
        "API__PORT": str(api),
        "API_AUTH__JWT_SECRET": secrets.token_hex(64),
        "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "40",
    }
    return {f"AIRFLOW__{name}": value for name, value in settings.items()} | {"AIRFLOW_HOME": str(folder / "airflow")}


def scoring(worker: subprocess.Popen) -> list[psutil.Process]:
    """All of a worker's processes, if one of them is scoring."""
    assert worker.poll() is None, "the worker stopped by itself"
    with suppress(psutil.Error):
        family = psutil.Process(worker.pid).children(recursive=True)
        if any("--shard" in each.cmdline() and each.cpu_times().user > 2 for each in family):
            return family
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    dump = parser.parse_args().data / "bilibili_comments.parquet"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        single = Site(folder / "single")
        single.shell("run", dump, "--timezone", "Asia/Shanghai", check=True)
        expected = pytest.approx(single.contents(), abs=1e-6)

        postgres, redis, api = stack.enter_context(servers.postgres()), servers.free_port(), servers.free_port()
        metadata = postgres.new_database().replace("postgresql", "postgresql+psycopg")
        os.environ |= stack.enter_context(servers.s3()) | airflow_settings(folder, metadata, redis, api)
        os.environ |= {f"MOODVANE_{name.upper()}": f"s3://bucket/{name}" for name in ("inbox", "lake", "models")}
        os.environ |= {"MOODVANE_DATABASE": postgres.new_database(), "MOODVANE_TIMEZONE": "Asia/Shanghai"}
        os.environ["MOODVANE_AIRFLOW_RETRY_SECONDS"] = "5"
        Folder("s3://bucket").write(f"inbox/{dump.name}", dump.read_bytes())

        def start(name: str, *command: object) -> subprocess.Popen:
            """Each has a home of its own, as on a machine of its own."""
            own = os.environ | {"MOODVANE_HOME": str(folder / name)}
            return stack.enter_context(servers.process(command, folder / f"{name}.log", env=own))

        start("redis", servers.program("redis-server"), "--bind", "127.0.0.1", "--port", redis, "--save", "")
        for command in (["db", "migrate"], ["dags", "reserialize"], ["dags", "unpause", "moodvane_backfill"]):
            subprocess.run([*AIRFLOW, *command], check=True, capture_output=True)
        start("api", *AIRFLOW, "api-server")
        start("scheduler", *AIRFLOW, "scheduler", "--skip-serve-logs")
        options = "celery", "worker", "-c", 1, "--skip-serve-logs"
        workers = [
            start(name, *AIRFLOW, *options, "-H", name, "--pid", folder / f"{name}.pid") for name in ("one", "two")
        ]
        servers.wait_for(lambda: servers.listening(api))
        began = time.perf_counter()
        subprocess.run(
            [*AIRFLOW, "dags", "trigger", "moodvane_backfill", "--conf", json.dumps(CONF)],
            check=True,
            capture_output=True,
        )

        family = servers.wait_for(lambda: scoring(workers[0]), 400)
        servers.kill(workers[0])
        for each in family:
            with suppress(psutil.Error):
                each.kill()
        with sa.create_engine(metadata, isolation_level="AUTOCOMMIT").connect() as connection:
            ended = sa.text("SELECT state FROM dag_run WHERE state IN ('success', 'failed')")
            state = servers.wait_for(lambda: time.sleep(2) or connection.scalar(ended), 900)
            tries = connection.scalars(
                sa.text("SELECT MAX(try_number) FROM task_instance WHERE task_id = 'score' GROUP BY map_index")
            ).all()
        assert state == "success"
        assert max(tries) > 1
        cluster = Site(folder / "reader")
        assert cluster.contents() == expected
        days = cluster.per_day()
        print(f"{sum(days.values()):,} comments on {len(days)} days, in {len(tries)} shards with tries {tries}.")
        print(f"Equal to a single run, after {time.perf_counter() - began:.0f} s.")


if __name__ == "__main__":
    main()
