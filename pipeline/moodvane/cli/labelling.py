"""`labels sample` and `labels import`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from moodvane.cli.account import counted
from moodvane.cli.common import DEFAULT_HOME, HomeOption, JsonOption, print_json, print_table
from moodvane.cli.reading import EncodingOption

app = typer.Typer(help="Correct the trend with labels of your own.", no_args_is_help=True)


@app.command()
def sample(
    output: Annotated[Path, typer.Option(metavar="FILE", help="A new .csv file.")],
    size: Annotated[int, typer.Option(min=1, max=100_000, help="How many comments.")] = 300,
    source: Annotated[str | None, typer.Option(help="Draw from this source only.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="For a repeatable draw.")] = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Write a random sample of comments for you to label."""
    from moodvane.home import Home
    from moodvane.labels.sample import write_sample

    count = write_sample(Home.existing(home), size, output, source, seed)
    if as_json:
        print_json({"comments": count, "output": output})
    else:
        print(f"Wrote {counted(count, 'comment')} to {output}. Fill in `label` from the top, skipping none,")
        print(f"with negative, neutral or positive. Then: moodvane labels import {output}")


@app.command("import")
def take_back(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The sample, saved as CSV or as a workbook.")],
    encoding: EncodingOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Take the labels back, and measure the model on them."""
    from moodvane.home import Home
    from moodvane.labels.take_back import import_labels
    from moodvane.trends.shares import FEWEST_LABELS

    result = import_labels(Home.existing(home), file, encoding)
    if as_json:
        print_json(asdict(result))
        return
    print(f"Imported {counted(result.imported, 'label')}; {result.blank:,} left blank. The home has {result.total:,}.")
    for model in result.models:
        print(f"{model['model_version']}: accuracy {model['accuracy']:.1%} on {counted(model['labels'], 'label')}.")
        print_table(
            [{"shares": "yours", **model["labelled_shares"]}, {"shares": "the model's", **model["predicted_shares"]}]
        )
        enough = "From the next `moodvane run`, they correct the trend."
        print(enough if model["corrects_trend"] else f"It takes {FEWEST_LABELS} in a language to correct the trend.")
