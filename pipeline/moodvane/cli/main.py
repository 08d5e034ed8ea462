"""The `moodvane` program: its list of commands, and how faults are shown."""

import sys

import typer

from moodvane.cli import explaining, labelling, learning, predicting, results, running, stages
from moodvane.errors import MoodvaneError

app = typer.Typer(
    help="Sentiment and toxicity trends in SQL, from dumps of Chinese and English comments.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for command in (
    running.run,
    running.backfill,
    results.trends,
    explaining.drivers,
    explaining.report,
    results.status,
    predicting.predict,
    learning.train,
    learning.evaluate,
    stages.ingest,
    stages.plan,
    stages.score,
    stages.publish,
    stages.dags,
):
    app.command()(command)
app.add_typer(labelling.app, name="labels")


def main() -> None:
    try:
        app()
    except (MoodvaneError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
