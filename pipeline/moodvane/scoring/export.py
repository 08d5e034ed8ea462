"""Writing tables in the format that a file's name asks for."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from moodvane import spreadsheet
from moodvane.errors import MoodvaneError
from moodvane.output import replacing


def write_tables(tables: Iterable[pa.Table], output: Path) -> None:
    """`tables` holds at least one table, and all have the same columns."""
    if output.suffix.lower() not in _WRITERS:
        raise MoodvaneError(
            f"{output}: cannot write this kind of file. End its name in {', '.join(filter(None, _WRITERS))}."
        )
    with replacing(output) as path:
        _WRITERS[output.suffix.lower()](tables, path)


def _delimited(delimiter: str, tables: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding=spreadsheet.ENCODING, newline="") as file:
        for place, table in enumerate(tables):
            rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
            spreadsheet.write_rows(file, rows if place else chain([table.column_names], rows), delimiter)


def _json(as_array: bool, tables: Iterable[pa.Table], path: Path) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8") as file:
        file.write("[\n" * as_array)
        for place, row in enumerate(row for table in tables for row in table.to_pylist()):
            file.write(f"{',' if as_array and place else ''}{encode(row)}\n")
        file.write("]\n" * as_array)


def _parquet(tables: Iterable[pa.Table], path: Path) -> None:
    first = next(tables := iter(tables))
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


_WRITERS: dict[str, Callable[[Iterable[pa.Table], Path], None]] = {
    "": partial(_delimited, ","),
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": partial(_json, False),
    ".json": partial(_json, True),
    ".parquet": _parquet,
}
