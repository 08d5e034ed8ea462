"""`trends` and `status`: looking at results and at the pipeline's health."""

import sys
from typing import Annotated, Any, Literal

import typer

from moodvane.cli.common import (
    DEFAULT_HOME,
    FromOption,
    HomeOption,
    JsonOption,
    ToOption,
    day_range,
    print_json,
    print_table,
    printable,
)

_ALERTS_SHOWN = 10


def trends(
    first: FromOption = None,
    last: ToOption = None,
    by: Annotated[Literal["day", "week", "month"], typer.Option(help="One row for each.")] = "day",
    task: Annotated[str, typer.Option(help="sentiment, toxicity, or a task of your own.")] = "sentiment",
    source: Annotated[str, typer.Option(help="Only this source.", show_default=False)] = "",
    topic: Annotated[str, typer.Option(help="Only this topic.", show_default=False)] = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the result as CSV.")] = False,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Print the trend."""
    from moodvane import spreadsheet
    from moodvane.home import Home
    from moodvane.trends.notify import describe
    from moodvane.trends.queries import alerts, check_known, trend
    from moodvane.warehouse.schema import open_database

    days = day_range(first, last)
    with open_database(Home.existing(home)).transaction() as connection:
        check_known(connection, task=task, source=source, topic=topic)
        found, raised = trend(connection, task, by, source, topic, *days), alerts(connection, *days)
    if as_json:
        print_json(found)
    elif as_csv:
        spreadsheet.write_rows(sys.stdout, [*found[:1], *(row.values() for row in found)])
    elif not found:
        print("No scored comments on these days.")
    else:
        print_trend(found) if task == "sentiment" else print_table([_without_counts(row) for row in found])
        for alert in [
            each for each in raised if (each["task"], each["source"], each["topic"]) == (task, source, topic)
        ][-_ALERTS_SHOWN:]:
            print(printable(f"Alert {describe(alert)}"))


def _without_counts(row: dict[str, Any]) -> dict[str, Any]:
    return {name.removesuffix("_share"): value for name, value in row.items() if not name.endswith("_scored")}


def print_trend(rows: list[dict[str, Any]]) -> None:
    period = next(iter(rows[0]))
    print_table(
        [
            {
                period: row[period] + "*" * row["version_changed"],
                "scored": row["scored"],
                "negative": row["negative_share"],
                "95% interval": f"{row['negative_share_low']:.1%} to {row['negative_share_high']:.1%}",
                "neutral": row["neutral_share"],
                "positive": row["positive_share"],
            }
            for row in rows
        ]
    )
    corrected = "Corrected by your labels. " if any(row["corrected"] for row in rows) else ""
    print(f"{corrected}Intervals: {'; '.join(sorted({row['interval_kind'] for row in rows}))}.")
    if any(row["version_changed"] for row in rows):
        print("* The model version changed. `moodvane backfill --rescore` makes history uniform.")


def status(
    allow_pending: Annotated[
        bool, typer.Option("--allow-pending", help="Do not fail for days that another run may be working on.")
    ] = False,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Show the pipeline's health; exit with 1 if it is stale or failed."""
    from moodvane.home import Home
    from moodvane.status import read_status

    found = read_status(Home.existing(home), allow_pending)
    if as_json:
        print_json(found)
    else:
        _print_status(found)
    for problem in found["problems"]:
        print(printable(problem), file=sys.stderr)
    raise typer.Exit(0 if found["ok"] else 1)


def _print_status(found: dict[str, Any]) -> None:
    days = f", {found['first_day']} to {found['last_day']} ({found['timezone']})" if found["comments"] else ""
    lines = {
        "Status": "ok" if found["ok"] else "needs attention",
        "Comments": f"{found['comments']:,}{days}",
        "Database": found["database"],
        "Last publish": found["published_at"] or "never",
        "Days pending": len(found["pending_days"]),
        "Rejected rows": ", listed in ".join([f"{found['rejected']:,}", *found["reject_lists"][-1:]]),
        "Your labels": found["labels"],
    }
    for name, value in lines.items():
        print(f"{name:<15}{value}")
    print_table(found["models_in_use"])
    names = {"skipped_share": "skipped", "unknown_word_rate": "unknown words", "mean_confidence": "confidence"}
    names = {"day": "day", "comments": "comments", **names, "copied_share": "copied"}
    print_table([{title: row[name] for name, title in names.items()} for row in found["drift"]])
