"""The pipeline's health."""

from datetime import UTC, datetime, timedelta
from typing import Any

from moodvane.home import Home
from moodvane.labels.stored import Labels
from moodvane.lake.manifest import Manifest
from moodvane.scoring.plan import make_plan
from moodvane.warehouse.database import rows
from moodvane.warehouse.publish import backlog
from moodvane.warehouse.schema import open_database
from moodvane.workflow import STAGES


def read_status(home: Home, allow_pending: bool = False) -> dict[str, Any]:
    """`problems` is empty when all is well."""
    database, plan = open_database(home), make_plan(home)
    with database.transaction() as connection:
        versions = rows(
            connection,
            "SELECT model_version, MIN(day) AS first_day, MAX(day) AS last_day FROM label_daily"
            " GROUP BY model_version ORDER BY first_day, model_version",
        )
        drift = rows(connection, "SELECT * FROM quality_daily ORDER BY day DESC LIMIT 7")[::-1]
        manifest = Manifest.load(home.lake)
        pending = sorted({*plan.days, *backlog(home, database, connection, manifest).days})
    stages = {name: home.lake.read_json(f"state/{name}.json") for name in STAGES}
    problems = [f"The last {name} failed: {why}" for name, last in stages.items() if last for why in last["failures"]]
    if pending and not allow_pending:
        problems.append(f"{len(pending)} days are not yet scored and published, from {pending[0]}. Run `moodvane run`.")
    published_at, hours = stages["publish"] and stages["publish"]["ended_at"], home.settings.stale_after_hours
    if not published_at or datetime.now(UTC) - datetime.fromisoformat(published_at) > timedelta(hours=hours):
        problems.append(f"Stale: no publish in the last {hours:g} hours. Check the scheduler, or run `moodvane run`.")
    days, readings = manifest.days(), manifest.readings.values()
    return {
        "ok": not problems,
        "problems": problems,
        "timezone": manifest.timezone,
        "database": database.name,
        "comments": sum(live for segment in manifest.segments.values() for _, _, live in segment.days.values()),
        "first_day": days[0] if days else None,
        "last_day": days[-1] if days else None,
        "published_at": published_at,
        "pending_days": pending,
        "rejected": sum(reading.rejected for reading in readings),
        "reject_lists": [f"{home.lake.location}/{reading.rejects_path}" for reading in readings if reading.rejected],
        "labels": len(Labels(home.lake).by_key),
        "models_in_use": [
            {"task": h.task, "language": h.language, "model_version": h.version} for h in plan.lineup.heads
        ],
        "versions_in_trend": versions,
        "drift": drift,
    }
