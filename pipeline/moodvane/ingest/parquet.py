"""Parquet files, a batch at a time."""

from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from moodvane.ingest.sheet import BATCH_BYTES, BATCH_ROWS, SAMPLE_ROWS, Batch, Sheet, strings


def parquet_sheet(file: IO[bytes], where: str) -> Sheet:
    parquet = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
    row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    batch_rows = max(1, min(BATCH_ROWS, BATCH_BYTES // max(row_bytes, 1)))

    def read(wanted: Sequence[str] | None, rows: int = batch_rows) -> Iterator[Batch]:
        done = 0
        for batch in parquet.iter_batches(rows, columns=wanted):
            table = pa.Table.from_batches([batch])
            if wanted is not None:
                table = _flat(table)
                table = pa.table({name: _as_strings(table[name]) for name in wanted})
            yield Batch(table, range(done + 1, done + 1 + len(table)), [])
            done += len(table)

    first = next(read(None, SAMPLE_ROWS), None)
    early = _flat(first.table if first else parquet.schema_arrow.empty_table())
    sample: dict[str, list[str]] = {
        name: _as_strings(column).fill_null("").to_pylist() if _is_plain(column.type) else []
        for name, column in zip(early.column_names, early.columns, strict=True)
    }
    return Sheet(where, "parquet", sample, read)


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _is_plain(kind: pa.DataType) -> bool:
    return pa.types.is_primitive(kind) or kind in (pa.string(), pa.large_string())


def _as_strings(column: pa.ChunkedArray) -> pa.Array:
    if (
        pa.types.is_floating(column.type)
        or pa.types.is_nested(column.type)
        or isinstance(column.type, pa.BaseExtensionType)
    ):
        return strings(column.to_pylist())
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz and "UTC"), safe=False)
    return column.cast(pa.string())
