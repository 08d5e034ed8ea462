"""### Moodvane, backfill

Trigger it with a range of days, both ends included, in the home's time zone. It ingests the inbox, then scores and
publishes those days. It sends no alert, and may run beside `moodvane_nightly`.

- **`rescore`** also redoes what other model versions scored, so that the trend has one version throughout.
- **After a failure** clear the failed tasks or trigger it again: finished work is not repeated.
"""

from typing import Any

from airflow.sdk import Param, dag, task

from moodvane.dags.moodvane_tasks import DEFAULTS, ingest, publish, score, shards_of

PARAMS: dict[str, Any] = {
    "first_day": Param(type="string", format="date", description="YYYY-MM-DD"),
    "last_day": Param(type="string", format="date", description="YYYY-MM-DD, included"),
    "rescore": Param(False, type="boolean"),
    "shard_size": Param(200_000, type="integer", minimum=1, description="Comments in one scoring task"),
}


@dag(schedule=None, params=PARAMS, doc_md=__doc__, **DEFAULTS)
def moodvane_backfill() -> None:
    @task
    def plan(**context: Any) -> list[dict[str, Any]]:
        params = context["params"]
        days = "--from", params["first_day"], "--to", params["last_day"]
        return shards_of(*days, "--shard-size", params["shard_size"], *["--rescore"] * params["rescore"])

    shards = ingest() >> plan()
    score.expand_kwargs(shards) >> publish("--from={{ params.first_day }}", "--to={{ params.last_day }}", "--no-notify")


moodvane_backfill()
