"""The `moodvane` program: its list of commands, and how faults are shown."""

import atexit
import gc
import io
import sys

import typer

from moodvane.cli import explaining, labelling, learning, predicting, results, running, stages, versions
from moodvane.cli.common import printable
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
    versions.refresh,
    stages.ingest,
    stages.plan,
    stages.score,
    stages.publish,
    stages.dags,
):
    app.command()(command)
app.add_typer(labelling.app, name="labels")
app.add_typer(versions.app, name="models")


def main() -> None:
    # Imports and tokenizing leave next to no cycles: collect seldom, and not at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # Chinese must survive a pipe in any locale
    try:
        app()
    except MoodvaneError as error:
        sys.exit(printable(f"error: {error}"))
    except OSError as error:
        sys.exit(printable(f"error: {error}. Check the path, its permissions and the free space, then run again."))
    except Exception as error:
        if not type(error).__module__.startswith("botocore"):  # optional, so its errors cannot be imported
            raise
        sys.exit(printable(f"error: S3: {error}. Check the AWS_* variables and the server, then run again."))
