"""`drivers` and `report`: what moved, about what, and who said so."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from moodvane.cli.common import (
    DEFAULT_HOME,
    FromOption,
    HomeOption,
    JsonOption,
    ToOption,
    day_range,
    print_json,
    printable,
)


def drivers(
    first: FromOption = None,
    last: ToOption = None,
    topic: Annotated[str, typer.Option(help="Show this topic.", show_default=False)] = "",
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Find the terms and comments behind each day, and store them for SQL.

    Shows the last day of the range. Without a range, it does the days that have none stored.
    """
    from moodvane.drivers.find import find_drivers, main_topics
    from moodvane.drivers.stored import store_drivers, undone_days
    from moodvane.home import Home
    from moodvane.trends.queries import check_known
    from moodvane.warehouse.schema import open_database

    place, days = Home.existing(home), day_range(first, last)
    database = open_database(place)
    with database.transaction() as connection:
        check_known(connection, topic=topic)
        days = days if first or last else undone_days(connection)
        topics = list(dict.fromkeys(filter(None, [*main_topics(place, connection, *days), topic])))
        found = find_drivers(place, connection, *days, topics)
    with database.transaction(write=True) as connection:
        store_drivers(connection, found, *days, topics)
    day = max(found.comments.loc[found.comments["topic"] == topic, "day"], default=None)
    terms, comments = (each[(each["day"] == day) & (each["topic"] == topic)] for each in (found.terms, found.comments))
    if as_json:
        print_json({"day": day, "terms": terms.to_dict("records"), "comments": comments.to_dict("records")})
        return
    print(day or "No scored comments on these days.")
    for label, shown in comments.groupby("label"):
        rising = [
            f"{row.term} {row.share:.0%} (was {row.baseline_share:.0%})"
            for row in terms[terms["label"] == label].itertuples()
        ]
        print("\n" + printable(f"{label}: {', '.join(rising) or 'no term stands out'}"))
        for row in shown.itertuples():
            print(printable(f"  - {row.text[:200]}  [{', '.join(row.words)}]"))


def report(
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: report.html in the home.")] = None,
    first: FromOption = None,
    last: ToOption = None,
    language: Annotated[Literal["en", "zh"] | None, typer.Option(help="Of the page's own words.")] = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Write one HTML page that opens offline."""
    from moodvane.home import Home
    from moodvane.report.page import write_report

    place = Home.existing(home)
    output = output or place.path / "report.html"
    write_report(place, output, *day_range(first, last), language or place.settings.report.language)
    print_json({"output": output}) if as_json else print(f"Wrote {output}.")
