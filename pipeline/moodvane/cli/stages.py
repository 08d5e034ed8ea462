"""The stages one by one, as the DAGs call them."""

from dataclasses import asdict, replace
from typing import Annotated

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
from moodvane.cli.running import RescoreOption
from moodvane.errors import MoodvaneError
from moodvane.ingest.options import ReadOptions


@with_read_options
def ingest(
    options: ReadOptions,
    paths: PathsArgument = None,
    timezone: TimezoneOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each file would be read; store nothing.")
    ] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Exit with 0 even if a file fails. `status` still reports it.")
    ] = False,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Read dumps into the lake."""
    from moodvane import workflow
    from moodvane.home import Home

    if dry_run:
        from moodvane.cli.preview import show_preview
        from moodvane.lake import inbox
        from moodvane.lake.intake import reporting_zone
        from moodvane.lake.manifest import Manifest

        place = Home(home)
        zone = reporting_zone(place, Manifest.load(place.lake), timezone)
        locations = [dump.location for path in paths or [place.inbox] for dump in inbox.find(path)]
        show_preview(locations, replace(options, home_timezone=zone), place.settings.profiles, as_json)
        return
    with progress_bars() as progress:
        result = asdict(workflow.ingest(Home.create(home), paths or (), options, timezone, progress))
    del result["segments"]
    print_json(result) if as_json else print_account(result)
    if not keep_going:
        finish(result)


def plan(
    first: FromOption = None,
    last: ToOption = None,
    rescore: RescoreOption = False,
    shard_size: Annotated[int | None, typer.Option(min=1, help="Comments in a shard. Default: 200,000.")] = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Split what needs scoring into shards, for several workers."""
    from moodvane.home import Home
    from moodvane.scoring.plan import SHARD_COMMENTS, make_plan

    place = Home.existing(home)
    made = make_plan(place, *day_range(first, last), rescore, shard_size or SHARD_COMMENTS)
    name, shards = made.save(place.lake), len(made.shards)
    if as_json:
        print_json({"plan": name, "shards": shards, "comments": made.comments, "days": made.days})
    elif shards:
        print(
            f"{counted(made.comments, 'comment')} on {counted(len(made.days), 'day')}, in {counted(shards, 'shard')}."
        )
        print(f"Score each with `moodvane score --plan {name} --shard N`, N from 0 to {shards - 1}.")
    else:
        print("Nothing to score.")


def score(
    first: FromOption = None,
    last: ToOption = None,
    rescore: RescoreOption = False,
    plan: Annotated[str | None, typer.Option(metavar="NAME", help="Follow a plan from `moodvane plan`.")] = None,
    shard: Annotated[int | None, typer.Option(help="Do only this shard of the plan.")] = None,
    device: DeviceOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Score the lake's unscored comments."""
    from moodvane import workflow
    from moodvane.home import Home
    from moodvane.scoring.plan import Plan, make_plan

    if (plan and (first or last or rescore)) or (shard is not None and not plan):
        raise MoodvaneError(
            "--shard needs --plan, and a plan has its own days. Give --from and --to to `moodvane plan`."
        )
    place = Home.existing(home)
    todo = Plan.load(place.lake, plan) if plan else make_plan(place, *day_range(first, last), rescore)
    with progress_bars() as progress:
        count = workflow.score(place, todo, shard, device, progress)
    if as_json:
        print_json({"comments": count, "model_versions": todo.lineup.versions})
    else:
        print(f"Worked through {counted(count, 'comment')}." if count else "Nothing to score.")


def publish(
    first: FromOption = None,
    last: ToOption = None,
    notify: Annotated[bool, typer.Option(help="Send the alerts that this raises.")] = True,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Bring the database up to date with the lake."""
    from moodvane import workflow
    from moodvane.home import Home

    with progress_bars() as progress:
        result = workflow.publish(Home.existing(home), *day_range(first, last), notify, progress)
    if as_json:
        print_json(result)
    else:
        print(f"Published {counted(len(result['published_days']), 'day')}.")
    finish(result)


def dags() -> None:
    """Print the folder of the Airflow DAGs."""
    from importlib.resources import files

    print(files("moodvane.dags"))
