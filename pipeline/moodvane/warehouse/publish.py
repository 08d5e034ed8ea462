"""The publish stage: make the database agree with the lake, in one transaction."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass

import sqlalchemy as sa
import xxhash

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.labels.stored import Labels
from moodvane.lake.manifest import Manifest
from moodvane.lake.slices import Slice, all_slices
from moodvane.progress import Progress, silent
from moodvane.trends.notify import silenced
from moodvane.warehouse.database import Database
from moodvane.warehouse.schema import open_database


@dataclass(frozen=True)
class Backlog:
    """How the database differs from the lake."""

    slices: list[Slice]  # all that the lake has
    stale: list[Slice]  # those that the database lacks or has in another state
    stamps: dict[tuple[str, int], str]  # what each stale slice is to be recorded as
    replaced: set[tuple[str, int]]  # the slices that the database has now
    unscored_days: set[str]

    @property
    def days(self) -> list[str]:
        return sorted({each.day for each in self.stale})


def backlog(home: Home, database: Database, connection: sa.Connection, manifest: Manifest) -> Backlog:
    result = connection.exec_driver_sql("SELECT day, segment, stamp FROM published_slices")
    published = {(str(day), segment): stamp for day, segment, stamp in result}
    slices, topics = all_slices(home.lake, manifest), _digest(home.settings.topics)
    stamps = {
        (each.day, each.segment.number): f"{each.scores and each.scores.name} {each.live} {topics}" for each in slices
    }
    lake_id = connection.scalar(sa.text("SELECT lake_id FROM publication"))
    if published and (lake_id != manifest.lake_id or not published.keys() <= stamps.keys()):
        raise MoodvaneError(
            f"{database.name}: holds comments that the lake at {home.lake.location} does not. "
            "Point `lake` at the lake that filled it, or `database` at an empty database."
        )
    stale = [each for each in slices if published.get(key := (each.day, each.segment.number)) != stamps[key]]
    return Backlog(
        slices, stale, stamps, set(published), {each.day for each in slices if each.live and not each.scores}
    )


def publish(
    home: Home, first: str | None = None, last: str | None = None, progress: Progress = silent, page: bool = True
) -> list[str]:
    """Publish the days in this range that are out of date and fully scored; returns them.

    Without `page`, the alerts that this raises are stored but never sent.
    """
    database = open_database(home)
    with database.transaction(write=True) as connection:
        # Publishers queue here, and look at the lake only afterwards, so an older state never overwrites a newer.
        locking = "" if database.is_sqlite else " FOR UPDATE"
        published_stamp = connection.scalar(sa.text(f"SELECT trend_stamp FROM publication{locking}"))
        manifest, labels = Manifest.load(home.lake), Labels(home.lake)
        todo = backlog(home, database, connection, manifest)
        days = [day for day in todo.days if (first or day) <= day <= (last or day) and day not in todo.unscored_days]
        stamp = _digest([labels.digest, home.settings.alerts.model_dump(exclude={"notify"})])
        if days or stamp != published_stamp:
            from moodvane.warehouse.writing import replace_days, replace_trends

            replace_days(home, connection, todo, days, progress)
            with nullcontext() if page else silenced(home, connection):
                replace_trends(home, connection, labels)
            connection.execute(
                sa.text("UPDATE publication SET lake_id = :lake_id, timezone = :timezone, trend_stamp = :stamp"),
                {"lake_id": manifest.lake_id, "timezone": manifest.timezone, "stamp": stamp},
            )
    return days


def _digest(value: Iterable) -> str:
    return xxhash.xxh3_64_hexdigest(repr(value).encode())
