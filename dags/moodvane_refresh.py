"""### Moodvane, weekly Word2vec refresh

Teaches the models the words that are new in the lake's recent comments. A new version is put to use only if it passes
the gate; a refusal is an ordinary outcome, and the log gives its reason.

- **To undo one**: `moodvane models rollback`.
- **A failed run** leaves the models in use as they were.
"""

from airflow.sdk import dag, task

from moodvane.dags.moodvane_tasks import DEFAULTS, log, moodvane


@dag(schedule="0 5 * * 0", doc_md=__doc__, **DEFAULTS)
def moodvane_refresh() -> None:
    @task
    def refresh() -> None:
        log.info("Refresh: %s", moodvane("refresh", "--keep-going"))

    refresh()


moodvane_refresh()
