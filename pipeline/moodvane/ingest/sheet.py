"""What every format's reader hands on: sheets that yield batches of rows with their line numbers."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

BATCH_ROWS = 50_000
BATCH_BYTES = 24 * 2**20
SAMPLE_ROWS = 50


class Reject(NamedTuple):
    line: int  # in Parquet and workbooks, the row
    cause: str


class Batch(NamedTuple):
    table: pa.Table
    lines: Sequence[int]
    rejects: list[Reject]


@dataclass(frozen=True)
class Sheet:
    """One table of a file: a CSV file, a worksheet, a list in a JSON document."""

    where: str  # names it in messages
    format: str
    sample: dict[str, list[str]]  # each column's first values
    # Given names, those columns as strings. Given None, every column in its own type.
    read: Callable[[Sequence[str] | None], Iterator[Batch]]
    encoding: str | None = None
    has_header: bool = True


def gathered(pieces: Iterable[Batch]) -> Iterator[Batch]:
    """Full batches out of small ones. Python objects are cheapest a few at a time, Arrow's kernels many at a time."""
    tables: list[pa.Table] = []
    lines: list[int] = []
    rejects: list[Reject] = []
    size = 0
    for piece in pieces:
        tables.append(piece.table)
        lines += piece.lines
        rejects += piece.rejects
        size += piece.table.get_total_buffer_size()
        if size >= BATCH_BYTES or len(lines) + len(rejects) >= BATCH_ROWS:
            yield Batch(pa.concat_tables(tables).combine_chunks(), lines, rejects)
            tables, lines, rejects, size = [], [], [], 0
    if lines or rejects:
        yield Batch(pa.concat_tables(tables).combine_chunks(), lines, rejects)


def cell_text(value: Any) -> str:
    """A typed value as CSV would spell it, so that every format gives the same comments."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        # From 2^53 on a float has lost digits; the exponent form marks such an id as damaged.
        return str(int(value)) if abs(value) < 2**53 else f"{value:.16e}"
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def strings(values: Sequence[Any]) -> pa.Array:
    """Values of any types as an array of strings."""
    try:
        array = pa.array(values)
        if array.type in (pa.string(), pa.int64(), pa.null()):
            return array.cast(pa.string())
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        pass
    # Text cut in the middle of an emoji leaves half a surrogate pair in JSON, which UTF-8 cannot hold.
    return pa.array([cell_text(value).encode(errors="ignore") for value in values], pa.string())
