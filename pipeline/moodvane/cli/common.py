"""Options and output that every command shares."""

import json
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from moodvane.errors import MoodvaneError
from moodvane.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

DEFAULT_HOME = Path("moodvane-home")

HomeOption = Annotated[
    Path, typer.Option("--home", envvar="MOODVANE_HOME", metavar="DIR", help="Folder of the settings, lake and models.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DeviceOption = Annotated[Literal["auto", "cpu", "cuda"] | None, typer.Option(help="Where the models run.")]
FromOption = Annotated[datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], metavar="DAY", help="First day.")]
ToOption = Annotated[
    datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], metavar="DAY", help="Last day, included.")
]


def console(*, stderr: bool = False) -> "Console":
    """A console that prints users' text as it is, without reading markup or emoji codes in it."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(result: Any) -> None:
    print(json.dumps(result, ensure_ascii=False, indent=2, default=str))


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    from rich import box
    from rich.table import Table

    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, name in enumerate(rows[0]):
        table.add_column(name, justify="right" if place else "left", overflow="fold", no_wrap=not place)
    for row in rows:
        table.add_row(*(_cell(value) for value in row.values()))
    console().print(table)


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1%}"
    return "" if value is None else f"{value:,}" if type(value) is int else printable(str(value))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal; in a log, a line for each stage and then one every half minute."""
    if not sys.stderr.isatty():
        due: dict[str, float] = {}

        def log(stage: str, done: int, total: int | None) -> None:
            if time.monotonic() >= due.get(stage, 0):
                due[stage] = time.monotonic() + 30
                print(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)

        yield log
        return
    from rich import progress

    columns = (
        "{task.description:<11}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    # No refresh thread: scoring forks, and a lock held by a thread would stay locked in the child.
    with progress.Progress(*columns, console=console(stderr=True), transient=True, auto_refresh=False) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done, total=total, refresh=True)

        yield show


def day_range(first: datetime | None, last: datetime | None) -> tuple[str | None, str | None]:
    if first and last and first > last:
        raise MoodvaneError(f"--from {first.date()} is after --to {last.date()}. Swap them.")
    return first.date().isoformat() if first else None, last.date().isoformat() if last else None
