"""`predict`: score a file without storing it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from moodvane.cli.account import counted
from moodvane.cli.common import DEFAULT_HOME, DeviceOption, HomeOption, JsonOption, print_json, progress_bars
from moodvane.cli.reading import EncodingOption
from moodvane.errors import MoodvaneError
from moodvane.ingest.options import ReadOptions


def predict(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Any file that `run` reads; it needs no time column.")],
    output: Annotated[Path, typer.Option(metavar="OUT", help="A .csv, .tsv, .jsonl, .json or .parquet file.")],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: the home's models, else the shipped.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words that the attention weighed most.")] = False,
    text_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of the comment.")] = None,
    encoding: EncodingOption = None,
    device: DeviceOption = None,
    home: HomeOption = DEFAULT_HOME,
    as_json: JsonOption = False,
) -> None:
    """Score a file without storing it: its rows, with probabilities added."""
    from moodvane.home import Home
    from moodvane.ingest.tables import find_text_column, read_table

    if output.exists() and Path(file).exists() and output.samefile(file):
        raise MoodvaneError(f"{output}: is the input, which is never changed. Give --output another name.")
    place = Home(home)
    tables = read_table(file, ReadOptions(encoding=encoding, text_column=text_column))
    first = next(tables)
    column = find_text_column(first.column_names, file, text_column)

    from moodvane.scoring.export import write_tables
    from moodvane.scoring.predict import choose_scorer, predict_tables

    scorer = choose_scorer(model, place if place.settings_file.exists() else None)
    result: dict[str, Any] = {"rows": 0, "scored": 0, "output": output, "model_versions": scorer.lineup.versions}

    def counting() -> Iterator[Any]:
        where = device or place.settings.device, place.settings.workers
        for table in predict_tables(scorer, chain([first], tables), column, explain, *where):
            result["rows"] += len(table)
            result["scored"] += table["skip_reason"].null_count
            progress("Scoring", result["rows"], None)
            yield table

    with progress_bars() as progress:
        write_tables(counting(), output)
    if as_json:
        print_json(result)
    else:
        print(f"Wrote {counted(result['rows'], 'row')} to {output}; {result['rows'] - result['scored']:,} skipped.")
