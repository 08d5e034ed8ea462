"""The stages joined up, with a record of how each last ended for `status` to read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.ingest.options import ReadOptions
from moodvane.lake import intake
from moodvane.lake.manifest import Manifest
from moodvane.lake.slices import all_slices
from moodvane.progress import Progress, silent
from moodvane.scoring import stage
from moodvane.scoring.plan import Plan, make_plan
from moodvane.scoring.standby import standing_by
from moodvane.scoring.store import ModelStore
from moodvane.trends.notify import Delivery, send_alerts
from moodvane.warehouse import publish as publishing
from moodvane.warehouse.schema import open_database

STAGES = ("ingest", "score", "publish")


def ingest(
    home: Home, paths: Sequence[str], options: ReadOptions, timezone: str | None, progress: Progress = silent
) -> intake.Intake:
    with _recorded(home, "ingest") as failures:
        result = intake.ingest(home, paths, options, timezone, progress)
        failures += result.failed
    return result


def score(
    home: Home, plan: Plan, shard: int | None = None, device: str | None = None, progress: Progress = silent
) -> int:
    with _recorded(home, "score"):
        return stage.score(home, plan, shard, device, progress)


def publish(
    home: Home, first: str | None = None, last: str | None = None, page: bool = True, progress: Progress = silent
) -> dict[str, Any]:
    with _recorded(home, "publish"):
        days = publishing.publish(home, first, last, progress, page)
    delivery = send_alerts(home) if page else Delivery()
    return {"published_days": days, "alerts_sent": delivery.sent, "send_failures": delivery.failures}


def run(
    home: Home,
    paths: Sequence[str] = (),
    options: ReadOptions = ReadOptions(),  # noqa: B008
    timezone: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
    backfill: tuple[str, str] | None = None,
    rescore: bool = False,
) -> dict[str, Any]:
    """Ingest, then score and publish whatever is out of date: all days, or those of a backfill."""
    first, last = backfill or (None, None)
    intake.reporting_zone(home, Manifest.load(home.lake), timezone)
    with standing_by(home) as score_stage:
        database = open_database(home)  # like a bad zone or model, a bad database is told before any long work
        ModelStore(home).lineup()
        taken = ingest(home, paths, options, timezone, progress)
        plan = make_plan(home, first, last, rescore)
        with _recorded(home, "score"):
            score_stage(plan, device, progress)
    published = publish(home, first, last, backfill is None, progress)
    account = asdict(taken) | _outcomes(home, taken)
    del account["segments"]
    return (
        account
        | {"caught_up": plan.comments - account["scored"] - account["skipped"], "database": database.name}
        | published
    )


def _outcomes(home: Home, taken: intake.Intake) -> dict[str, Any]:
    """What became of the comments that an ingest stored. Those outside a backfill's days are still pending."""
    numbers, reasons = set(taken.segments), Counter[str | None]()
    slices = all_slices(home.lake, Manifest.load(home.lake)) if numbers else []
    for file in {each.scores for each in slices if each.segment.number in numbers and each.scores}:
        counts = file.read(home.lake, ["skip_reason"])[0]["skip_reason"].value_counts()
        reasons.update({each["values"]: each["counts"] for each in counts.to_pylist()})
    scored = reasons.pop(None, 0)
    pending = taken.stored - scored - reasons.total()
    return {"scored": scored, "skipped": reasons.total(), "skip_reasons": dict(reasons), "pending": pending}


@contextmanager
def _recorded(home: Home, name: str) -> Iterator[list[str]]:
    failures: list[str] = []
    try:
        yield failures
    except (MoodvaneError, OSError) as error:
        failures.append(str(error))
        raise
    finally:
        with suppress(OSError):  # a full disk must not hide the fault itself
            ended_at = datetime.now(UTC).isoformat(timespec="seconds")
            home.lake.write_json(f"state/{name}.json", {"ended_at": ended_at, "failures": failures})
