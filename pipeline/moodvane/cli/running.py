"""`run` and `backfill`: all the stages in one go."""

from pathlib import Path
from typing import Annotated, Any

import typer

from moodvane.cli.account import counted, finish, print_account
from moodvane.cli.common import (
    DEFAULT_HOME,
    DeviceOption,
    FromOption,
    HomeOption,
    JsonOption,
    ToOption,
    day_range,
    print_json,
    progress_bars,
)
from moodvane.cli.reading import PathsArgument, TimezoneOption, with_read_options
from moodvane.cli.results import print_trend
from moodvane.ingest.options import ReadOptions

RescoreOption = Annotated[bool, typer.Option("--rescore", help="Also score again what other model versions scored.")]

_DAYS_SHOWN = 14
_QUERY = "SELECT day, scored, negative_share FROM sentiment_trend ORDER BY day;"


@with_read_options
def run(
    options: ReadOptions,
    paths: PathsArgument = None,
    timezone: TimezoneOption = None,
    device: DeviceOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Ingest dumps, score and publish them, and print the trend."""
    _run(home, as_json, paths=paths or (), options=options, timezone=timezone, device=device)


@with_read_options
def backfill(
    options: ReadOptions,
    first: FromOption,
    last: ToOption,
    paths: PathsArgument = None,
    rescore: RescoreOption = False,
    timezone: TimezoneOption = None,
    device: DeviceOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Like run, for a range of days, and without sending alerts.

    If it is stopped, the same command resumes it.
    """
    days = day_range(first, last)
    _run(
        home,
        as_json,
        paths=paths or (),
        options=options,
        timezone=timezone,
        device=device,
        backfill=days,
        rescore=rescore,
    )


def _run(path: Path, as_json: bool, **arguments: Any) -> None:
    from moodvane import workflow
    from moodvane.home import Home
    from moodvane.trends.queries import trend
    from moodvane.warehouse.database import Database

    home = Home.create(path)
    with progress_bars() as progress:
        result = workflow.run(home, progress=progress, **arguments)
    days = result["published_days"]
    with Database(home).transaction() as connection:
        result["trend"] = trend(connection, last=days[-1] if days else None)[-_DAYS_SHOWN:]
    if as_json:
        print_json(result)
    elif result["rows"] or days or not result["failed"]:
        print_account(result)
        if result["caught_up"]:
            print(f"Also scored {counted(result['caught_up'], 'comment')} that the lake already held.")
        print(f"Published {counted(len(days), 'day')}, {days[0]} to {days[-1]}." if days else "Nothing new to publish.")
        if result["trend"]:
            print_trend(result["trend"])
            print(f"\nThe database is {result['database']}. Try:\n  {_QUERY}")
    finish(result)
