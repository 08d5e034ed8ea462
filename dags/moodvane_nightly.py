"""### Moodvane, nightly

Ingests the inbox, scores whatever the lake holds unscored, publishes it, sends alerts and writes the report.

The pipeline says which days are out of date; the run's own date is never used. So a late file or a missed night is
made up by the next run, and any task can be cleared and run again.

- **`check` failed**: its log names the cause, most often a file that cannot be read. The other files were published.
  Mend or remove that file, or load it once with options: `moodvane ingest FILE --encoding ...`.
- **`score` stays scheduled**: the pool in `MOODVANE_AIRFLOW_POOL` does not exist.
- **To redo past days** trigger `moodvane_backfill`. Airflow's own backfill of this DAG only repeats tonight's work.
"""

import os
from typing import Any

from airflow.sdk import dag, task

from moodvane.dags.moodvane_tasks import DEFAULTS, ingest, log, moodvane, publish, score, shards_of


@dag(schedule=os.environ.get("MOODVANE_AIRFLOW_SCHEDULE") or "0 2 * * *", doc_md=__doc__, **DEFAULTS)
def moodvane_nightly() -> None:
    @task
    def plan() -> list[dict[str, Any]]:
        return shards_of()

    @task
    def drivers() -> None:
        moodvane("drivers")

    @task
    def report() -> None:
        log.info("Report: %s", moodvane("report"))

    @task(retries=0)
    def check() -> None:
        log.info("Status: %s", moodvane("status", "--allow-pending"))

    shards = ingest() >> plan()
    score.expand_kwargs(shards) >> publish() >> [drivers(), report(), check()]


moodvane_nightly()
